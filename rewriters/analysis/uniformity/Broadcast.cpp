#include "analysis/uniformity/Broadcast.h"

#include "analysis/cost/Workload.h"
#include "analysis/loops/Liveness.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/Spaces.h"
#include "source/text/Suppression.h"

using namespace clang;

namespace unspill {
namespace {

/// What each __local variable may lose to alignment, and what the vote of idle work-items takes.
constexpr std::int64_t Padding = 16;
/// With a longer step, the span of a tile could overflow an int.
constexpr std::int64_t LongestStep = 1 << 14;

bool touchesOtherMemory(const Unit &unit, const Stmt *root, const Uniformity &uniformity) {
  return findNode<Expr>(root, [&](const Expr *part) {
    if (const auto *call = dyn_cast<CallExpr>(part))
      return llvm::any_of(call->arguments(), [&](const Expr *argument) {
        const QualType pointee = argument->getType()->getPointeeType();
        return languageOf(unit).isHandle(argument->getType()) ||
               (!pointee.isNull() && spaceBehind(unit, argument) == Space::Global &&
                !uniformity.isUniform(call));
      });
    const Space space = spaceOf(unit, part);
    return part->isLValue() && (space == Space::Global || space == Space::Local) &&
           uniformity.addressVariation(part) != 0;
  });
}

const Stmt *loopAround(const Unit &unit, const Stmt *node) {
  while (node && !isLoop(node))
    node = unit.parent(node);
  return node;
}

bool usesPrivateArray(const Stmt *root) {
  return findNode<Expr>(root, [](const Expr *part) {
    const VarDecl *holder = part->getType()->isArrayType() ? variableHolding(part) : nullptr;
    return holder && isPrivate(holder);
  });
}

class Planner {
public:
  Planner(const Unit &unit, const FunctionDecl &kernel, const Settings &settings)
      : unit(unit), kernel(kernel), settings(settings),
        uniformity(unit, kernel, requiredGroupSize(unit, kernel).fixed(), Purpose::Proof),
        finder(unit, kernel, uniformity), loads(finder.all()),
        workload(unit, settings, settings.broadcastMinLoads) {}

  BroadcastPlan plan();

private:
  std::int64_t sizeOf(const Slot &slot) const {
    return slot.elements *
           unit.ast().getTypeSizeInChars(slot.hoist.load.expr->getType()).getQuantity();
  }
  bool isShort(const Stmt *loop);
  bool pays(const Load &load, const Stmt *loop);
  std::optional<Slot> layOut(const Hoist &hoist) const;
  Outcome checkArrival(const Hoist &hoist, std::optional<IdleItems> &idle) const;
  bool overlaps(const Broadcast &broadcast, const Load &load) const;
  bool join(Broadcast &broadcast, Slot slot);
  void gather(Broadcast &broadcast);
  Outcome start(const Load &load, Broadcast &broadcast);

  const Unit &unit;
  const FunctionDecl &kernel;
  const Settings &settings;
  Uniformity uniformity;
  UniformLoads finder;
  std::vector<Load> loads;
  /// A loop of unknown length is taken to be just long enough.
  Workload workload;
  LocalMemory memory;
  /// The names that the copies declare or read, which must each mean one variable.
  llvm::StringMap<const VarDecl *> names;
};

/// Sharing hides the latency of loads, which matters only in long loops that do little else.
bool Planner::pays(const Load &load, const Stmt *loop) {
  if (settings.force)
    return true;
  const GroupSize size =
      settings.workGroupSize ? settings.workGroupSize : settings.observedWorkGroupSize;
  // A few work-items load no faster together than alone.
  if (requiredGroupSize(unit, kernel)
          .limit()
          .value_or(size ? itemCount(*size) : unsigned{settings.maxWorkGroupSize}) < settings.lanes)
    return false;
  if (!loop || load.space != Space::Global || touchesOtherMemory(unit, loop, uniformity) ||
      synchronizes(unit, loop))
    return false;
  const auto countIn = [&](const Load &other) {
    return unit.encloses(loop, other.expr)
               ? workload.executions(other.expr) / workload.executions(loop)
               : 0;
  };
  double total = 0;
  // The members of one element are one load, and those of a deeper loop stay as they are.
  std::set<std::pair<const Stmt *, std::string>> seen;
  for (const Load &other : loads) {
    const Expr *element = other.expr;
    while (isa<MemberExpr>(element))
      element = cast<MemberExpr>(element)->getBase()->IgnoreParenImpCasts();
    const Stmt *around = loopAround(unit, other.expr);
    const auto counted = around ? asCountedLoop(unit, around) : std::nullopt;
    if (around && ((counted && counted->trips) || unit.encloses(around, load.expr)) &&
        seen.emplace(around, unit.spellingOf(element->getSourceRange()).str()).second)
      total += countIn(other);
  }
  // One of unknown length within another is as likely to be short, and then waits many times.
  const auto counted = asCountedLoop(unit, loop);
  if (workload.executions(loop) > 1 && !(counted && counted->trips))
    return false;
  return countIn(load) >= settings.broadcastMinLoads &&
         workload.work(loop) <= total * settings.broadcastMaxWork;
}

/// Whether unrolling the loop would leave little code.
bool Planner::isShort(const Stmt *loop) {
  const Stmt *body = Loop(loop).body;
  // Code under a branch costs little on average, but every copy has all of it.
  const auto isNested = [&](const IfStmt *branch) { return findNode<IfStmt>(branch->getThen()); };
  return !findNode(body, isLoop) && !findNode<IfStmt>(body, isNested) &&
         workload.work(body) <= settings.tileUnrollWork;
}

std::optional<Slot> Planner::layOut(const Hoist &hoist) const {
  Slot slot{hoist, {hoist.load.expr}};
  const std::int64_t budget = std::min<std::int64_t>(settings.tileBytes, memory.room - 2 * Padding);
  SmallVector<const CountedLoop *> indexing;
  for (const Hoist::Level &level : hoist.levels)
    if (level.indexes)
      indexing.push_back(&level.loop);
  const bool canTile = !indexing.empty() && hoist.levels.front().indexes &&
                       (isDeclaredIn(unit, indexing.front()->counter, hoist.anchor) ||
                        isDeadAfter(unit, indexing.front()->counter, indexing.front()->statement));
  for (const CountedLoop *loop : llvm::reverse(indexing)) {
    if (std::abs(loop->step) > LongestStep)
      return std::nullopt;
    if (!slot.wideLoop && loop->maxTrips && *loop->maxTrips * sizeOf(slot) <= budget)
      slot.elements *= *loop->maxTrips;
    else if (canTile && loop == indexing.front())
      slot.isTiled = true;
    else if (canTile && indexing.size() == 2 && loop->step == 1 && !loop->trips)
      slot.wideLoop = loop->statement;
    else
      return std::nullopt;
  }
  return sizeOf(slot) <= budget ? std::optional(std::move(slot)) : std::nullopt;
}

Outcome Planner::checkArrival(const Hoist &hoist, std::optional<IdleItems> &idle) const {
  idle.reset();
  if (uniformity.isReachedByAll(hoist.anchor))
    return has(unit, Feature::BarriersInBranches) ? std::nullopt
                                                  : checkNoWayRound(unit, kernel, hoist.anchor);
  if (hoist.levels.empty())
    return Refusal{unit.place(hoist.anchor),
                   "only some work-items get here, so no barrier can stand here"};
  if (auto refusal = findIdleItems(unit, kernel, uniformity, hoist.anchor, idle.emplace()))
    return refusal;
  if (synchronizes(unit, hoist.anchor))
    return Refusal{unit.place(hoist.anchor), "only some work-items may reach this loop's barrier"};
  const CountedLoop &outermost = hoist.levels.front().loop;
  if (!isHarmless(unit, outermost.start) || !isHarmless(unit, outermost.limit))
    return Refusal{unit.place(outermost.limit),
                   "idle work-items cannot evaluate the loop's bounds"};
  for (const VarDecl *input : hoist.inputs)
    if (idle->stale.contains(input))
      return Refusal{unit.place(input->getLocation()),
                     "idle work-items would need " + quote(input) + ", which they do not compute",
                     "compute it before the test for idle work-items"};
  return std::nullopt;
}

/// Whether the load is in, or around, one that is replaced already.
bool Planner::overlaps(const Broadcast &broadcast, const Load &load) const {
  return llvm::any_of(broadcast.slots, [&](const Slot &slot) {
    return llvm::any_of(slot.uses, [&](const Expr *use) {
      return unit.encloses(use, load.expr) || unit.encloses(load.expr, use);
    });
  });
}

bool Planner::join(Broadcast &broadcast, Slot slot) {
  const Hoist &hoist = slot.hoist;
  llvm::StringMap<const VarDecl *> used = names;
  std::vector<const VarDecl *> variables = hoist.definitions;
  for (const Hoist::Level &level : hoist.levels)
    variables.push_back(level.loop.counter);
  llvm::append_range(variables, hoist.inputs);
  for (const VarDecl *variable : variables)
    if (used.try_emplace(variable->getName(), variable).first->second != variable)
      return false;

  std::int64_t fixed = 2 * Padding + (slot.isTiled ? 0 : sizeOf(slot));
  std::int64_t row = slot.isTiled ? sizeOf(slot) : 0;
  for (const Slot &other : broadcast.slots) {
    if (slot.isTiled && other.isTiled && slot.wideLoop != other.wideLoop)
      return false;
    fixed += Padding + (other.isTiled ? 0 : sizeOf(other));
    row += other.isTiled ? sizeOf(other) : 0;
  }
  const std::int64_t left = static_cast<std::int64_t>(memory.room) - fixed;
  const std::int64_t tile = std::min<std::int64_t>(settings.tileBytes, left);
  if (left < 0 || tile < row)
    return false;
  broadcast.rows = row ? llvm::bit_floor<std::uint64_t>(tile / row) : 0;

  // Its twins need not be unconditional: what they read is there anyway.
  const Stmt *scope = hoist.levels.empty() ? headOf(unit.statementOf(hoist.load.expr))
                                           : hoist.levels.back().loop.statement->getBody();
  for (const Load &twin : loads)
    if (twin.expr != hoist.load.expr && unit.encloses(scope, twin.expr) &&
        finder.areSame(hoist.load, twin) && !overlaps(broadcast, twin))
      slot.uses.push_back(twin.expr);
  broadcast.fencesGlobal |= broadcast.idle && llvm::any_of(hoist.reads, [&](const Load &read) {
                              return findStoreTo(unit, read, kernel.getBody());
                            });
  names = std::move(used);
  broadcast.slots.push_back(std::move(slot));
  return true;
}

/// Adds the other loads that can be made ahead of the same anchor.
void Planner::gather(Broadcast &broadcast) {
  const bool isLoop = !broadcast.slots.front().hoist.levels.empty();
  for (const Load &load : loads) {
    if ((isLoop ? !unit.encloses(broadcast.anchor, load.expr)
                : unit.parent(unit.statementOf(load.expr)) != unit.parent(broadcast.anchor)) ||
        overlaps(broadcast, load) || (!settings.force && load.space != Space::Global))
      continue;
    Outcome stop;
    for (const Hoist &own : finder.hoistsOf(load, stop)) {
      const auto hoist = own.anchor == broadcast.anchor ? own
                         : isLoop                       ? std::optional<Hoist>()
                                                        : finder.hoistAbove(own, broadcast.anchor);
      std::optional<IdleItems> idle;
      const auto slot = hoist ? layOut(*hoist) : std::nullopt;
      if (slot && !checkArrival(*hoist, idle) && join(broadcast, *slot))
        break;
    }
  }
}

/// Leaves `broadcast` without slots if the load is not worth sharing.
Outcome Planner::start(const Load &load, Broadcast &broadcast) {
  Outcome stop;
  const std::vector<Hoist> hoists = finder.hoistsOf(load, stop);
  const Stmt *innermost = loopAround(unit, load.expr);
  Outcome reason;
  for (const Hoist &hoist : llvm::reverse(hoists)) {
    const Stmt *loop = hoist.levels.empty() ? nullptr : hoist.levels.front().loop.statement;
    // The compiler itself hoists a load that no counter moves.
    const bool streams = llvm::any_of(hoist.levels, std::mem_fn(&Hoist::Level::indexes));
    if (!pays(load, streams ? loop : nullptr))
      continue;
    const Place place = unit.place(load.expr);
    const auto slot = layOut(hoist);
    // So few values stay in registers or in the nearest cache.
    if (!settings.force && slot && !slot->isTiled && slot->elements < settings.broadcastMinLoads)
      return std::nullopt;
    Outcome refusal = memory.checkRoomFor(4 * Padding, place);
    refusal = refusal ? refusal : checkArrival(hoist, broadcast.idle);

    if (!refusal && slot && join(broadcast, *slot)) {
      broadcast.anchor = hoist.anchor;
      // The array rules leave a fallback alone, so its arrays would stay in scratch.
      if (!settings.force && !usesPrivateArray(hoist.anchor))
        broadcast.minLoads = settings.broadcastMinLoads;
      if (broadcast.minLoads > 0 && hoist.anchor == loop && isShort(loop))
        broadcast.unroll = settings.tileUnroll;
      return std::nullopt;
    }
    if (loop && !reason)
      reason = refusal ? refusal
                       : Refusal{unit.place(loop), "this loop cannot be cut into tiles",
                                 "give it a counter of its own, declared in its header"};
  }
  return reason || !innermost || !pays(load, innermost) ? reason : stop;
}

BroadcastPlan Planner::plan() {
  BroadcastPlan plan;
  llvm::erase_if(loads, [&](const Load &load) {
    return isSuppressed(unit.text().str(), unit.offset(load.expr->getBeginLoc()),
                        "broadcast-uniform");
  });
  if (!loads.empty())
    memory = localMemoryOf(unit, kernel, settings);
  for (const Load &load : loads) {
    Broadcast broadcast;
    if (const Outcome refusal = start(load, broadcast)) {
      if (llvm::none_of(plan.refusals,
                        [&](const auto &known) { return known.second.reason == refusal->reason; }))
        plan.refusals.emplace_back(load.expr, *refusal);
    } else if (!broadcast.slots.empty()) {
      gather(broadcast);
      plan.next = std::move(broadcast);
      break;
    }
  }
  return plan;
}

} // namespace

BroadcastPlan planBroadcast(const Unit &unit, const FunctionDecl &kernel,
                            const Settings &settings) {
  const auto loads = [&](const Stmt *node) { return loadAt(unit, node).has_value(); };
  if (!findNode(kernel.getBody(), [&](const Stmt *node) {
        return settings.force ? loads(node) : isLoop(node) && findNode(node, loads);
      }))
    return {};
  return Planner(unit, kernel, settings).plan();
}

} // namespace unspill
