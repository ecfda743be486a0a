#include "analysis/loops/Unrolling.h"

#include "analysis/loops/Folder.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"

#include <clang/AST/StmtCXX.h>
#include <llvm/ADT/SetVector.h>

using namespace clang;

namespace unspill {

Unrolling::Unrolling(const Unit &unit, const FunctionDecl &function, ArrayRef<const Expr *> indices,
                     UnrollLimits limits)
    : limits(limits), scenario{.unit = unit,
                               .function = function,
                               .indices = {indices.begin(), indices.end()},
                               .mostTrips = limits.trips,
                               .mostStatements = limits.statements} {
  refused = prepare();
  if (refused)
    return;
  findLoops();
  if (!last.isTooLarge)
    keepWhatIsNeeded();
  if (last.isTooLarge)
    refused = Refusal{
        unit.place(unrolled.any() ? scenario.loops[unrolled.find_first()] : function.getBody()),
        "unrolling would give more than " + std::to_string(limits.statements) + " statements",
        "max-unrolled-statements sets this limit"};
}

const Unrolling &unrollingOf(const Unit &unit, const FunctionDecl &function,
                             const std::vector<const Expr *> &indices, UnrollLimits limits) {
  using Key = std::tuple<const FunctionDecl *, std::vector<const Expr *>, unsigned, unsigned>;
  return unit.memo<std::map<Key, Unrolling>>()
      .try_emplace({&function, indices, limits.trips, limits.statements}, unit, function, indices,
                   limits)
      .first->second;
}

Outcome Unrolling::prepare() {
  const Unit &unit = scenario.unit;
  const Stmt *body = scenario.function.getBody();

  if (const Stmt *odd = findNode(body, [&](const Stmt *node) {
        if (const auto *jump = dyn_cast<GotoStmt>(node)) {
          const Stmt *label = jump->getLabel()->getStmt();
          return !isa<CompoundStmt>(unit.parent(label)) ||
                 !unit.encloses(unit.parent(label), jump) || !precedes(unit, jump, label);
        }
        if (isa<SwitchCase>(node) && !isa<SwitchCase, SwitchStmt>(unit.parent(node)))
          return !isa<CompoundStmt>(unit.parent(node)) ||
                 !isa_and_nonnull<SwitchStmt>(unit.parent(unit.parent(node)));
        return isa<StmtExpr, BinaryConditionalOperator, IndirectGotoStmt, ChooseExpr,
                   GenericSelectionExpr, BlockExpr, CXXForRangeStmt>(node);
      }))
    return Refusal{unit.place(odd), "the flow of control here is too irregular to follow",
                   "use loops, ifs and forward gotos alone"};

  forEach(body, [&](const Stmt *node) {
    if (isLoop(node)) {
      scenario.numbers[node] = scenario.loops.size();
      scenario.loops.push_back(node);
    }
  });
  forEachVariable(body, [&](const VarDecl *variable) {
    if (!variable->getType()->isIntegerType() || variable->getType()->isEnumeralType() ||
        !isPlain(unit, variable) || hasGenericType(unit, variable))
      return;
    // A constant is evaluated where it is used, which may be under a guard that its declaration is
    // not.
    Pins unused;
    if (const Expr *only = onlyValueOf(unit, variable); only && pinnedValue(unit, only, unused))
      return;
    scenario.tracked.insert(variable);
  });
  dropAccumulators();
  unrolled.resize(scenario.loops.size());
  stuck.resize(scenario.loops.size());
  return std::nullopt;
}

/// A variable that takes in data is constant only until it first does. Folding that much would just
/// make the first copy of a loop differ from the others, unless an index needs it.
void Unrolling::dropAccumulators() {
  const Unit &unit = scenario.unit;
  const auto sourcesOf = [&](const VarDecl *variable) {
    SmallVector<const Expr *, 2> sources = writesIn(unit, variable, scenario.function.getBody());
    if (variable->getInit())
      sources.push_back(variable->getInit());
    return sources;
  };
  llvm::SetVector<const VarDecl *> wanted;
  const auto want = [&](const Expr *expr) {
    forEach<DeclRefExpr>(expr, [&](const DeclRefExpr *use) {
      if (scenario.tracked.contains(variableNamedBy(use)))
        wanted.insert(variableNamedBy(use));
    });
  };
  llvm::for_each(scenario.indices, want);
  for (const Stmt *loop : scenario.loops)
    want(Loop(loop).condition);
  for (size_t next = 0; next < wanted.size(); ++next)
    llvm::for_each(sourcesOf(wanted[next]), want);

  const auto load = [&](const VarDecl *variable) {
    return scenario.tracked.contains(variable)
               ? Integer(unit.ast().MakeIntValue(1, variable->getType()))
               : std::nullopt;
  };
  const auto always = [](const auto &, const auto &) { return true; };
  const auto isData = [&](const Expr *source) {
    return !evaluate(unit, source, {load, always, always});
  };
  for (bool dropped = true; std::exchange(dropped, false);)
    forEachVariable(scenario.function.getBody(), [&](const VarDecl *variable) {
      if (scenario.tracked.contains(variable) && !wanted.contains(variable) &&
          llvm::any_of(sourcesOf(variable), isData))
        dropped = scenario.tracked.erase(variable);
    });
}

/// Starts with no loop unrolled and adds those that the indices ask for. One that does not end may
/// only be waiting for the loop around it, as the inner loop of a triangle does.
void Unrolling::findLoops() {
  const auto loopsIn = [&](Causes causes) {
    causes.resize(scenario.loops.size());
    return causes;
  };
  while (true) {
    last = simulate(scenario, unrolled);
    if (last.isTooLarge)
      return;
    Causes wanted = unrolled;
    if (!last.endless.empty()) {
      const Causes wasStuck = stuck;
      for (auto &[number, trips] : last.endless) {
        Causes outer = loopsIn(last.loops[number].bound.causes);
        const auto waitsFor = [&](const auto &other) {
          return other.first < number && outer.test(other.first);
        };
        if (llvm::any_of(last.endless, waitsFor))
          continue;
        if (!outer.anyCommon(wasStuck) && outer.reset(unrolled).any()) {
          wanted |= outer;
        } else {
          stuck.set(number);
          heads[number] = std::move(trips);
        }
      }
      wanted.reset(stuck);
    } else {
      for (const auto &[index, summary] : last.indices)
        if (!summary.isAlwaysConstant && !summary.isOpaque && !summary.causes.anyCommon(stuck))
          wanted |= loopsIn(summary.causes);
      if (wanted == unrolled)
        return;
    }
    unrolled = std::move(wanted);
  }
}

void Unrolling::keepWhatIsNeeded() {
  for (const auto &[index, summary] : last.indices)
    if (summary.isAlwaysConstant)
      needed |= summary.causes;
  // An index that is never evaluated goes with the loop that never runs.
  for (const Expr *index : scenario.indices)
    if (!last.indices.contains(index))
      for (const unsigned loop : unrolled.set_bits())
        if (scenario.unit.encloses(scenario.loops[loop], index))
          addCause(needed, loop);
  for (Causes before; before != needed;) {
    before = needed;
    for (const unsigned loop : unrolled.set_bits())
      if (loop < needed.size() && needed.test(loop))
        needed |= last.loops[loop].bound.causes;
  }
  needed.resize(scenario.loops.size() + scenario.pins.size());
  Causes kept = needed;
  kept.resize(scenario.loops.size());
  kept &= unrolled;
  if (kept == unrolled && pinsIn(needed).size() == scenario.pins.size())
    return;
  Simulation pruned = simulate(scenario, kept, &needed);
  // What a loop's end rests on is not always recorded; then everything stays.
  if (!pruned.endless.empty()) {
    needed.set();
    return;
  }
  unrolled = std::move(kept);
  last = std::move(pruned);
}

Pins Unrolling::pinsIn(const Causes &causes) const {
  Pins pins;
  for (const unsigned number : causes.set_bits())
    if (number >= scenario.loops.size())
      pins.insert(scenario.pins[number - scenario.loops.size()]);
  return pins;
}

Pins Unrolling::pins() const { return pinsIn(needed); }

unsigned Unrolling::numberOf(const Stmt *loop) const {
  return scenario.numbers.lookup_or(loop, scenario.loops.size());
}

bool Unrolling::isIn(const Causes &set, const Stmt *loop) const {
  const unsigned number = numberOf(loop);
  return number < set.size() && set.test(number);
}

bool Unrolling::isResolved(const Expr *index) const {
  return last.indices.lookup(index).isAlwaysConstant;
}

bool Unrolling::isResolvable(const Expr *index) const {
  return !last.indices.lookup(index).isOpaque;
}

bool Unrolling::isKnownAt(const Stmt *loop, const VarDecl *variable) const {
  const auto &entry = last.loops[numberOf(loop)].entry;
  const auto found = entry.find(variable);
  return found != entry.end() && !found->second.isOpaque && !found->second.causes.anyCommon(stuck);
}

bool Unrolling::isKnownAt(const Stmt *loop, const Expr *expr, const VarDecl *counter) const {
  const auto load = [&](const VarDecl *variable) -> Integer {
    const bool isSteady =
        writesIn(scenario.unit, variable, loop).empty() && isKnownAt(loop, variable);
    return variable == counter || isSteady
               ? Integer(scenario.unit.ast().MakeIntValue(1, variable->getType()))
               : std::nullopt;
  };
  // The values are made up, so an operand that they skip counts too.
  const auto mayChange = [&](const DeclRefExpr *name) {
    const VarDecl *variable = variableNamedBy(name);
    return variable && !load(variable) &&
           (!variable->getType().isConstant(scenario.unit.ast()) ||
            variable->getType()->isPointerType() || isDeclaredIn(scenario.unit, variable, loop));
  };
  return isPure(scenario.unit, expr) && !findNode<DeclRefExpr>(expr, mayChange) &&
         evaluate(scenario.unit, expr,
                  {.load = load, .pin = [](const std::string &, std::int64_t) { return true; }})
             .has_value();
}

std::optional<std::int64_t> Unrolling::valueAt(const Stmt *loop, const VarDecl *variable,
                                               Pins &pins) const {
  const Summary entry = last.loops[numberOf(loop)].entry.lookup(variable);
  if (!entry.onlyValue)
    return std::nullopt;
  pins.merge(pinsIn(entry.causes));
  return entry.onlyValue->tryExtValue();
}

std::vector<Integer> Unrolling::sequenceOf(const Stmt *loop, const VarDecl *variable) const {
  std::vector<Integer> values;
  if (const auto found = heads.find(numberOf(loop)); found != heads.end())
    for (const auto &head : found->second)
      values.push_back(head.lookup(variable));
  return values;
}

} // namespace unspill
