#include "analysis/loops/Simulation.h"

#include "analysis/loops/Folder.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"

#include <deque>

using namespace clang;

namespace unspill {
namespace {

const State Unreachable{.isReachable = false};

/// A loop or a switch that is running.
struct Target {
  const Stmt *statement;
  bool isUnrolled = false;
  /// How many undecided branches were open when it began.
  unsigned depth = 0;
  State entry = Unreachable;
  State broken = Unreachable;
  State continued = Unreachable;
  /// Whether anything known has had a say in whether it goes on.
  bool isSteered = false;
  bool breaks = false;
  bool continues = false;
  bool continuesInSwitch = false;
};

class Simulator {
public:
  Simulator(Scenario &scenario, const Causes &unrolled, const Causes *allowedPins,
            Simulation &result)
      : scenario(scenario), unit(scenario.unit), unrolled(unrolled), result(result),
        folder(scenario, result, allowedPins), state(folder.state) {}

  void run() {
    result.loops.resize(scenario.loops.size());
    result.root = execute(scenario.function.getBody());
    folder.finish();
  }

private:
  Instance execute(const Stmt *statement);
  void block(Instance &instance, ArrayRef<const Stmt *> statements);
  void branch(Instance &instance, const IfStmt *branch);
  void dispatch(Instance &instance, const SwitchStmt *choice);
  bool chooseCase(Instance &instance, const SwitchStmt *choice);
  void jump(Instance &instance);
  void loop(Instance &instance, const Loop &loop);
  void roll(Instance &instance, const Loop &loop, unsigned number);
  void unroll(Instance &instance, const Loop &loop, unsigned number);
  void header(Instance &instance, const Stmt *part);
  void noteBound(const Loop &loop, unsigned number);
  /// Makes the variables that `statement` writes depend on `causes`.
  void taint(const Stmt *statement, const Causes &causes);
  ArrayRef<const VarDecl *> writtenIn(const Stmt *statement);
  /// Notes that the loops being unrolled may end on something known that rests on `causes`.
  void steer(const Causes &causes);
  bool onlyCounts(const Loop &loop);
  unsigned numberOf(const Stmt *loop) const { return scenario.numbers.at(loop); }

  bool hasStopped() const { return result.isTooLarge; }

  Scenario &scenario;
  const Unit &unit;
  const Causes &unrolled;
  Simulation &result;
  Folder folder;
  State &state;
  std::deque<Target> targets;
  unsigned depth = 0;
  llvm::DenseMap<const LabelDecl *, State> labels;
  std::map<const Stmt *, std::vector<const VarDecl *>> written;
};

bool hasLabel(const Stmt *statement) { return findNode<LabelStmt>(statement); }

ArrayRef<const VarDecl *> Simulator::writtenIn(const Stmt *statement) {
  const auto [entry, isNew] = written.try_emplace(statement);
  if (isNew)
    forEach(statement, [&, &found = entry->second](const Stmt *node) {
      const VarDecl *variable = variableNamedBy(storedBy(node));
      if (scenario.tracked.contains(variable) && !llvm::is_contained(found, variable) &&
          !(isLoop(statement) && Loop(statement).init && unit.encloses(Loop(statement).init, node)))
        found.push_back(variable);
    });
  return entry->second;
}

void Simulator::taint(const Stmt *statement, const Causes &causes) {
  for (const VarDecl *variable : writtenIn(statement))
    if (const auto found = state.variables.find(variable); found != state.variables.end())
      found->second.causes |= causes;
}

void Simulator::steer(const Causes &causes) {
  for (Target &target : targets)
    if (target.isUnrolled && isLoop(target.statement)) {
      target.isSteered = true;
      result.loops[numberOf(target.statement)].bound.causes |= causes;
    }
}

/// Whether each of the loop's variables that is still known just counts, so that none will repeat.
bool Simulator::onlyCounts(const Loop &loop) {
  const auto counters = countersOf(unit, loop);
  return llvm::all_of(writtenIn(loop.statement), [&](const VarDecl *variable) {
    return !state.variables.lookup(variable).constant || isDeclaredIn(unit, variable, loop.body) ||
           llvm::any_of(counters,
                        [&](const Counter &counter) { return counter.variable == variable; });
  });
}

Instance Simulator::execute(const Stmt *statement) {
  Instance instance{Instance::Kept, statement};
  result.isTooLarge |= !isa<CompoundStmt>(statement) && ++result.size > scenario.mostStatements;
  if (hasStopped())
    return instance;
  if (const auto *expr = dyn_cast<Expr>(statement)) {
    folder.walkDiscarded(expr, instance.folds, true);
  } else if (isa<DeclStmt>(statement)) {
    forEachVariable(statement,
                    [&](const VarDecl *variable) { folder.declare(variable, instance.folds); });
  } else if (const auto *compound = dyn_cast<CompoundStmt>(statement)) {
    block(instance, {compound->body_begin(), compound->size()});
  } else if (const auto *choice = dyn_cast<IfStmt>(statement)) {
    branch(instance, choice);
  } else if (const auto *choice = dyn_cast<SwitchStmt>(statement)) {
    dispatch(instance, choice);
  } else if (isLoop(statement)) {
    loop(instance, Loop(statement));
  } else if (const auto *attributed = dyn_cast<AttributedStmt>(statement)) {
    return execute(attributed->getSubStmt());
  } else if (const auto *label = dyn_cast<SwitchCase>(statement)) {
    folder.merge(targets.back().entry);
    instance.children.push_back(execute(label->getSubStmt()));
  } else if (const auto *label = dyn_cast<LabelStmt>(statement)) {
    folder.merge(std::exchange(labels.try_emplace(label->getDecl(), Unreachable).first->second,
                               Unreachable));
    instance.children.push_back(execute(label->getSubStmt()));
  } else if (isa<BreakStmt, ContinueStmt, ReturnStmt, GotoStmt>(statement)) {
    jump(instance);
  } else {
    for (const Stmt *child : statement->children())
      folder.walk(cast<Expr>(child), instance.folds);
  }
  return instance;
}

void Simulator::block(Instance &instance, ArrayRef<const Stmt *> statements) {
  const bool hasEntries = llvm::any_of(statements, llvm::IsaPred<LabelStmt, SwitchCase>);
  bool isFolded = folder.isUnrolling;
  for (const Stmt *statement : statements) {
    if (state.isReachable || isa<LabelStmt, SwitchCase>(statement)) {
      instance.children.push_back(execute(statement));
      isFolded |= instance.children.back().kind != Instance::Kept;
    } else if (isFolded && !(hasEntries && isa<DeclStmt>(statement))) {
      instance.children.push_back({Instance::Dropped, statement});
    }
  }
}

void Simulator::branch(Instance &instance, const IfStmt *branch) {
  if (const Knowledge test = folder.decide(branch->getCond(), instance.children); test.constant) {
    instance.kind = Instance::Chosen;
    --result.size;
    const Stmt *arm = test.constant->getBoolValue() ? branch->getThen() : branch->getElse();
    if (arm)
      instance.children.push_back(execute(arm));
    taint(branch, test.causes);
    // A loop that this branch ends, or lets go on, rests on its test.
    if (findNode(branch, llvm::IsaPred<BreakStmt, ReturnStmt, GotoStmt, ContinueStmt>))
      steer(test.causes);
    return;
  }
  const Knowledge test = folder.inspect(branch->getCond());
  folder.walk(branch->getCond(), instance.folds);
  State other = state;
  ++depth;
  instance.children.push_back(execute(branch->getThen()));
  std::swap(state, other);
  if (branch->getElse())
    instance.children.push_back(execute(branch->getElse()));
  --depth;
  folder.merge(other, test.constant ? Knowledge{.isOpaque = true} : test);
}

/// Handles a switch on a known value whose case runs straight to a break.
bool Simulator::chooseCase(Instance &instance, const SwitchStmt *choice) {
  const Knowledge test = folder.inspect(choice->getCond());
  const auto *body = dyn_cast<CompoundStmt>(choice->getBody());
  if (!test.constant || !folder.varies(test) || !body || hasLabel(body))
    return false;
  const SwitchCase *entry = nullptr;
  for (const SwitchCase *label = choice->getSwitchCaseList(); label;
       label = label->getNextSwitchCase()) {
    const auto *numbered = dyn_cast<CaseStmt>(label);
    const Integer value = numbered ? evaluate(unit, numbered->getLHS(), {}) : std::nullopt;
    if (numbered && (!value || numbered->getRHS()))
      return false;
    if (numbered ? llvm::APSInt::isSameValue(*value, *test.constant) : !entry)
      entry = label;
  }
  SmallVector<const Stmt *> taken;
  const Stmt *end = nullptr;
  for (const Stmt *statement : body->body()) {
    if (isa<DeclStmt, LabelStmt>(statement))
      return false;
    if (end || !entry || (taken.empty() && !unit.encloses(statement, entry)))
      continue;
    while (const auto *label = dyn_cast<SwitchCase>(statement))
      statement = label->getSubStmt();
    taken.push_back(statement);
    const auto *inner = dyn_cast<CompoundStmt>(statement);
    if (const Stmt *last = inner && !inner->body_empty() ? inner->body_back() : statement;
        isa<BreakStmt>(last))
      end = last;
    if (findNode<BreakStmt>(statement, [&](const Stmt *exit) {
          return exit != end && targetOf(unit, exit) == choice;
        }))
      return false;
  }
  folder.skip(choice->getCond());
  steer(test.causes);
  instance.kind = Instance::Chosen;
  targets.push_back({choice, true, depth});
  block(instance, taken);
  folder.merge(targets.back().broken);
  targets.pop_back();
  taint(choice, test.causes);
  return true;
}

void Simulator::dispatch(Instance &instance, const SwitchStmt *choice) {
  if (chooseCase(instance, choice))
    return;
  const Knowledge test = folder.inspect(choice->getCond());
  folder.walk(choice->getCond(), instance.folds);
  targets.push_back({choice, false, depth++, std::exchange(state, Unreachable)});
  instance.children.push_back(execute(choice->getBody()));
  --depth;
  folder.merge(targets.back().broken);
  folder.merge(targets.back().entry);
  targets.pop_back();
  // Unrolling would decide a switch on a counter, and what it sets.
  if (!test.constant && !test.isOpaque)
    for (const VarDecl *variable : writtenIn(choice))
      if (State::Variable &merged = state.variables[variable]; !merged.constant)
        static_cast<Knowledge &>(merged) = test;
}

void Simulator::jump(Instance &instance) {
  const Stmt *statement = instance.statement;

  const auto leaveTo = [&](State &destination) {
    folder.merge(destination);
    destination = std::exchange(state, Unreachable);
  };
  if (const auto *exit = dyn_cast<ReturnStmt>(statement)) {
    if (exit->getRetValue())
      folder.walk(exit->getRetValue(), instance.folds);
    State gone = Unreachable;
    return leaveTo(gone);
  }
  if (const auto *jump = dyn_cast<GotoStmt>(statement))
    return leaveTo(labels.try_emplace(jump->getLabel(), Unreachable).first->second);

  const Stmt *left = targetOf(unit, statement);
  Target &target =
      *llvm::find_if(llvm::reverse(targets), [&](const Target &t) { return t.statement == left; });
  const bool isStraight = target.isUnrolled && depth == target.depth && !hasLabel(left);
  if (isa<BreakStmt>(statement)) {
    const bool isNeeded = !isStraight || target.continued.isReachable;
    target.breaks |= isNeeded;
    instance.kind = isNeeded ? Instance::Kept : Instance::Dropped;
    return leaveTo(target.broken);
  }
  if (target.isUnrolled) {
    instance.kind = isStraight ? Instance::Dropped : Instance::Continue;
    target.continues |= !isStraight;
    target.continuesInSwitch |= llvm::any_of(
        llvm::make_range(
            targets.rbegin(),
            llvm::find_if(llvm::reverse(targets), [&](const Target &t) { return &t == &target; })),
        [](const Target &inner) { return !inner.isUnrolled; });
  }
  leaveTo(target.continued);
}

void Simulator::noteBound(const Loop &loop, unsigned number) {
  for (const Expr *test : operandsOf(loop.condition, BO_LAnd))
    if (const Knowledge known = folder.inspect(test); !known.isOpaque) {
      result.loops[number].bound.add(known);
      targets.back().isSteered |= !known.constant ? !isPure(unit, test) : folder.varies(known);
    }
}

void Simulator::header(Instance &instance, const Stmt *part) {
  const auto *expr = dyn_cast_or_null<Expr>(part);
  if (instance.kind == Instance::Unrolled && expr) {
    for (const Expr *operand : operandsOf(expr, BO_Comma)) {
      instance.children.push_back({Instance::Kept, operand});
      folder.walkDiscarded(operand, instance.children.back().folds, true);
    }
  } else if (expr) {
    for (const Expr *operand : operandsOf(expr, BO_Comma))
      folder.walkDiscarded(operand, instance.folds, false);
  } else if (part) {
    instance.children.push_back(execute(part));
  }
}

void Simulator::loop(Instance &instance, const Loop &loop) {
  const unsigned number = numberOf(loop.statement);
  const bool isUnrolled =
      number < unrolled.size() && unrolled.test(number) && !result.endless.contains(number);
  const bool wasUnrolling = std::exchange(folder.isUnrolling, folder.isUnrolling || isUnrolled);
  instance.kind = isUnrolled ? Instance::Unrolled : Instance::Kept;
  header(instance, loop.init);
  LoopSummary &summary = result.loops[number];
  const bool isFirst = summary.entry.empty();
  for (const auto &[variable, known] : state.variables)
    if (isFirst || summary.entry.contains(variable))
      summary.entry[variable].add(known);
  for (auto &[variable, entry] : summary.entry)
    if (!state.variables.contains(variable))
      entry.add({.isOpaque = true});

  targets.push_back({loop.statement, isUnrolled, depth});
  isUnrolled ? unroll(instance, loop, number) : roll(instance, loop, number);
  folder.merge(targets.back().broken);
  targets.pop_back();
  folder.isUnrolling = wasUnrolling;
  forEachVariable(loop.init, [&](const VarDecl *own) { state.variables.erase(own); });
}

void Simulator::roll(Instance &instance, const Loop &loop, unsigned number) {
  SmallVector<std::pair<const VarDecl *, unsigned>> carried;
  for (const VarDecl *variable : writtenIn(loop.statement)) {
    State::Variable &head =
        state.variables.try_emplace(variable, State::Variable{{.isOpaque = true}}).first->second;
    head.constant.reset();
    addCause(head.causes, number);
    head.definition = folder.define({.inputs = {head.definition}});
    carried.emplace_back(variable, head.definition);
  }
  State done = Unreachable;
  const auto test = [&] {
    noteBound(loop, number);
    if (!loop.condition)
      return;
    folder.walk(loop.condition, instance.folds);
    done = state;
  };
  if (loop.testsFirst())
    test();
  ++depth;
  instance.children.push_back(execute(loop.body));
  --depth;
  folder.merge(targets.back().continued);
  if (state.isReachable) {
    header(instance, loop.increment);
    if (!loop.testsFirst())
      test();
    for (const auto &[variable, head] : carried)
      result.definitions[head].inputs.push_back(state.variables.lookup(variable).definition);
  }
  state = std::move(done);
}

void Simulator::unroll(Instance &instance, const Loop &loop, unsigned number) {
  Causes own;
  addCause(own, number);
  Target &target = targets.back();
  const auto passesTest = [&] {
    if (!loop.condition)
      return true;
    noteBound(loop, number);
    Knowledge known = folder.decide(loop.condition, instance.children);
    if (!known.constant)
      known = folder.inspect(loop.condition);
    if (known.constant) {
      folder.skip(loop.condition);
      result.loops[number].bound.causes |= known.causes;
      return known.constant->getBoolValue();
    }
    instance.children.push_back({Instance::Test, loop.condition});
    const auto truth = folder.walk(loop.condition, instance.children.back().folds);
    instance.isLeft = true;
    const State here = state;
    folder.merge(target.broken);
    target.broken = std::exchange(state, here);
    return truth != false;
  };

  Simulation::Heads heads;
  const unsigned sizeBefore = result.size;
  for (unsigned trip = 0; state.isReachable && !hasStopped(); ++trip) {
    taint(loop.statement, own);
    heads.emplace_back();
    for (const VarDecl *variable : writtenIn(loop.statement))
      heads.back()[variable] = state.variables.lookup(variable).constant;
    if ((trip > 0 || loop.testsFirst()) && !passesTest())
      break;
    if (trip == scenario.mostTrips || (trip == 2 && !target.isSteered && onlyCounts(loop))) {
      // Going on finds the other such loops in the same run.
      result.endless[number] = std::move(heads);
      result.size = sizeBefore;
      instance.children.clear();
      target.isUnrolled = false;
      return roll(instance, loop, number);
    }
    Instance iteration{Instance::Iteration, loop.body};
    iteration.children.push_back(execute(loop.body));
    iteration.isLeft = std::exchange(target.continues, false);
    iteration.needsLabel = std::exchange(target.continuesInSwitch, false) || target.breaks;
    instance.isLeft |= std::exchange(target.breaks, false);
    instance.children.push_back(std::move(iteration));
    folder.merge(std::exchange(target.continued, Unreachable));
    if (state.isReachable)
      header(instance, loop.increment);
  }
}

} // namespace

Simulation simulate(Scenario &scenario, const Causes &unrolled, const Causes *allowedPins) {
  Simulation result;
  Simulator(scenario, unrolled, allowedPins, result).run();
  return result;
}

} // namespace unspill
