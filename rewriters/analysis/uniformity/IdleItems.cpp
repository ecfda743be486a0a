#include "analysis/uniformity/IdleItems.h"

#include "analysis/loops/CountedLoop.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "source/parse/Lowering.h"

using namespace clang;

namespace unspill {
namespace {

using Part = IdleItems::Part;

bool isExit(const Stmt *statement) {
  const auto *test = dyn_cast<IfStmt>(statement);
  if (!test || test->getElse())
    return false;
  const auto *block = dyn_cast<CompoundStmt>(test->getThen());
  const auto *exit =
      dyn_cast<ReturnStmt>(block && block->size() == 1 ? block->body_front() : test->getThen());
  return exit && !exit->getRetValue();
}

void markWritten(const Stmt *statement, IdleItems &idle) {
  idle.stale.insert_range(variablesWrittenIn(statement));
}

Outcome addDeclaration(const Unit &unit, const DeclStmt *statement, IdleItems &idle) {
  const auto isStale = [&](const DeclRefExpr *name) {
    const auto *variable = dyn_cast<VarDecl>(name->getDecl());
    return variable && idle.stale.contains(variable);
  };
  for (const Decl *decl : statement->decls()) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    const Expr *value = variable && variable->hasLocalStorage() ? variable->getInit() : nullptr;
    if (!value || (isHarmless(unit, value) && !findNode<DeclRefExpr>(value, isStale)))
      continue;
    // A later declarator would run before this one's effect.
    if (isa<InitListExpr>(value->IgnoreImpCasts()) || variable->getType()->isArrayType() ||
        !isPrivate(variable) || variable->getInitStyle() != VarDecl::CInit ||
        !isPlainData(variable->getType()) || (!statement->isSingleDecl() && !isPure(unit, value)))
      return Refusal{unit.place(variable->getLocation()),
                     "idle work-items cannot skip the initialiser of " + quote(variable),
                     "assign to it after its declaration"};
    idle.deferred.insert(variable);
    idle.stale.insert(variable);
    markWritten(value, idle);
  }
  idle.parts.push_back({Part::Declaration, statement});
  return std::nullopt;
}

Outcome add(const Unit &unit, const Stmt *statement, IdleItems &idle) {
  if (synchronizes(unit, statement))
    return Refusal{unit.place(statement), "only some work-items may reach this barrier"};
  if (const auto *declaration = dyn_cast<DeclStmt>(statement))
    return addDeclaration(unit, declaration, idle);
  if (const auto *exit = isExit(statement) ? nullptr : findNode<ReturnStmt>(statement))
    return Refusal{unit.place(exit), "some work-items return here, so no barrier can follow",
                   "test for idle work-items with a plain 'if (...) return;'"};
  idle.parts.push_back({isExit(statement) ? Part::Exit : Part::Work, statement});
  markWritten(statement, idle);
  return std::nullopt;
}

/// The `if` without an `else` whose branch is `statement` or has it as a statement.
const IfStmt *branchAround(const Unit &unit, const Stmt *statement) {
  if (isa<CompoundStmt>(unit.parent(statement)))
    statement = unit.parent(statement);
  const auto *branch = dyn_cast_or_null<IfStmt>(unit.parent(statement));
  return branch && !branch->getElse() ? branch : nullptr;
}

} // namespace

Outcome findIdleItems(const Unit &unit, const FunctionDecl &kernel, const Uniformity &uniformity,
                      const Stmt *loop, IdleItems &idle) {
  const auto *body = cast<CompoundStmt>(kernel.getBody());
  idle.branch = branchAround(unit, loop);
  const Stmt *outermost = idle.branch ? idle.branch : loop;
  Refusal apart{unit.place(loop), "only some work-items get here, so no barrier can stand here"};
  if (unit.parent(outermost) != body || findNode<LabelStmt>(body))
    return apart;

  if (!has(unit, Feature::LocalAtomics))
    return Refusal{unit.place(loop), "only some work-items get here, and this version of the "
                                     "language has no atomics to tell whether any does"};
  idle.isFollowed = body->body_back() != outermost;
  const auto parts = [&](const Stmt *statement) {
    return findNode<ReturnStmt>(
        statement, [&](const ReturnStmt *exit) { return !uniformity.isReachedByAll(exit); });
  };
  for (const Stmt *statement : body->body()) {
    if (statement == outermost)
      break;
    if (!idle.parts.empty() || parts(statement))
      if (auto refusal = add(unit, statement, idle))
        return refusal;
  }
  if (!idle.branch)
    return idle.parts.empty() ? Outcome(apart) : std::nullopt;

  // One flag cannot tell those that returned from those that only skip the branch.
  idle.areDone = !idle.isFollowed;
  const auto *block = dyn_cast<CompoundStmt>(idle.branch->getThen());
  const bool hasExits = !idle.parts.empty() || (block && llvm::any_of(block->body(), isExit));
  if (!idle.areDone && hasExits)
    return apart;
  idle.parts.push_back({Part::Entry, idle.branch});
  markWritten(idle.branch->getCond(), idle);
  if (block)
    for (const Stmt *statement : block->body()) {
      if (statement == loop)
        break;
      if (auto refusal = add(unit, statement, idle))
        return refusal;
    }
  return std::nullopt;
}

Outcome checkNoWayRound(const Unit &unit, const FunctionDecl &kernel, const Stmt *statement) {
  const Stmt *way = findNode(kernel.getBody(), [&](const Stmt *node) {
    if (!isa<ReturnStmt, GotoStmt>(node) || !precedes(unit, node, statement))
      return false;
    const Stmt *test = unit.parent(node);
    return !isExit(isa<CompoundStmt>(test) && unit.parent(test) ? unit.parent(test) : test);
  });
  bool isLast = true;
  for (const Stmt *inner = statement, *outer; !way && (outer = unit.parent(inner)); inner = outer) {
    isLast &= !isLoop(outer) && !(isa<CompoundStmt>(outer) && statementAfter(unit, inner));
    if (isa<IfStmt, SwitchStmt>(outer) && !isLast)
      way = outer;
  }
  if (!way)
    return std::nullopt;
  return Refusal{unit.place(way),
                 "a group can take another way here, and PoCL miscompiles a barrier on one way",
                 "move the loop out of the branch, or make it the last thing there"};
}

} // namespace unspill
