#include "analysis/loops/Loops.h"

#include "analysis/memory/Effects.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

std::optional<std::int64_t> stepOf(const Unit &unit, const VarDecl *variable, const Expr *update) {
  if (const auto *unary = dyn_cast<UnaryOperator>(update))
    return unary->isIncrementOp() ? 1 : -1;
  const auto *assignment = cast<BinaryOperator>(update);
  const BinaryOperatorKind op = assignment->getOpcode();
  const auto value = affineOf(unit, assignment->getRHS());
  if (!value || !isPure(unit, assignment->getRHS()) || !value->without(variable).terms.empty() ||
      value->factorOf(variable) != (op == BO_Assign) || value->constant == 0)
    return std::nullopt;
  if (op == BO_Assign || op == BO_AddAssign)
    return value->constant;
  return op == BO_SubAssign ? std::optional(-value->constant) : std::nullopt;
}

/// What `statement` sets the variable to, if it sets it once and for certain.
const Expr *valueSetBy(const Unit &unit, const Stmt *statement, const VarDecl *variable) {
  if (!statement || !isa<DeclStmt, Expr>(statement))
    return nullptr;
  const auto writes = writesIn(unit, variable, statement);
  if (unit.declaration(variable) == statement)
    return writes.empty() ? variable->getInit() : nullptr;
  const auto *assignment = writes.size() == 1 ? dyn_cast<BinaryOperator>(writes[0]) : nullptr;
  return assignment && assignment->getOpcode() == BO_Assign &&
                 isUnconditionalIn(unit, assignment, statement)
             ? assignment->getRHS()
             : nullptr;
}

const Stmt *neighbour(const Unit &unit, const Stmt *statement, int direction) {
  statement = unit.statementOf(statement);
  const auto *block = dyn_cast_or_null<CompoundStmt>(unit.parent(statement));
  if (!block)
    return nullptr;
  const auto at = llvm::find(block->body(), statement) - block->body_begin() + direction;
  return at >= 0 && at < block->size() ? block->body_begin()[at] : nullptr;
}

} // namespace

Loop::Loop(const Stmt *statement) : statement(statement) {
  if (const auto *loop = dyn_cast<ForStmt>(statement)) {
    init = loop->getInit();
    condition = loop->getCond();
    increment = loop->getInc();
    body = loop->getBody();
  } else if (const auto *loop = dyn_cast<WhileStmt>(statement)) {
    condition = loop->getCond();
    body = loop->getBody();
  } else {
    condition = cast<DoStmt>(statement)->getCond();
    body = cast<DoStmt>(statement)->getBody();
  }
}

SmallVector<Counter, 2> countersOf(const Unit &unit, const Loop &loop) {
  SmallVector<Counter, 2> counters;
  const Jumps jumps = jumpsOf(unit, loop);

  for (const Stmt *part : {static_cast<const Stmt *>(loop.increment), loop.body,
                           static_cast<const Stmt *>(loop.condition)}) {
    forEach<Expr>(part, [&](const Expr *update) {
      const VarDecl *variable = variableNamedBy(storedBy(update));
      if (!variable || !variable->getType()->isIntegerType() ||
          variable->getType()->isBooleanType() || !isUnconditionalIn(unit, update, part) ||
          !isPlain(unit, variable) || isDeclaredIn(unit, variable, loop.body) ||
          hasGenericType(unit, variable))
        return;
      const size_t writes = writesIn(unit, variable, loop.statement).size() -
                            (loop.init ? writesIn(unit, variable, loop.init).size() : 0);
      const auto step = stepOf(unit, variable, update);
      const bool maySkip = part == loop.body && (!jumps.continues.empty() || !jumps.skips.empty());
      if (writes != 1 || !step || maySkip)
        return;
      Counter counter{variable, update, *step, valueSetBy(unit, loop.init, variable)};
      if (const Stmt *before = statementBefore(unit, loop.statement);
          before && !counter.start && !findUse(loop.init, variable) &&
          !isa<LabelStmt, SwitchCase>(unit.parent(loop.statement)))
        counter.start = valueSetBy(unit, before, variable);
      const auto *block = dyn_cast<CompoundStmt>(loop.body);
      counter.updatesLast =
          part == loop.increment
              ? llvm::all_of(operandsOf(loop.increment, BO_Comma),
                             [&](const Expr *e) { return e == update || !findUse(e, variable); })
              : !loop.increment &&
                    update == (block && !block->body_empty() ? block->body_back() : loop.body);
      counters.push_back(counter);
    });
  }
  return counters;
}

std::optional<Bound> boundOf(const Unit &unit, const Loop &loop, const Expr *test,
                             Purpose purpose) {
  const auto *compare = test ? dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts()) : nullptr;
  if (!compare || !compare->isComparisonOp() || compare->getOpcode() == BO_EQ ||
      !compare->getLHS()->getType()->isIntegerType())
    return std::nullopt;
  for (const Counter &counter : countersOf(unit, loop))
    for (const bool isLeft : {true, false}) {
      const Expr *limit = isLeft ? compare->getRHS() : compare->getLHS();
      if (variableNamedBy(isLeft ? compare->getLHS() : compare->getRHS()) != counter.variable)
        continue;
      // The header may declare the limit too.
      const bool steady = llvm::all_of(
          std::array<const Stmt *, 3>{loop.condition, loop.increment, loop.body},
          [&](const Stmt *part) { return !part || isInvariant(unit, limit, part, purpose); });
      if (steady)
        return Bound{counter,
                     isLeft ? compare->getOpcode()
                            : BinaryOperator::reverseComparisonOp(compare->getOpcode()),
                     limit, limit->getType()};
    }
  return std::nullopt;
}

std::optional<Affine> distanceOf(const Unit &unit, const Bound &bound) {
  const Counter &counter = bound.counter;
  const bool rises = counter.step > 0;
  const bool approaches = bound.op == BO_NE ? std::abs(counter.step) == 1
                                            : rises == (bound.op == BO_LT || bound.op == BO_LE);
  if (!approaches || !counter.start || !isPure(unit, counter.start))
    return std::nullopt;
  // The start and the limit must be speaking of the same values.
  const Stmt *setting = unit.statementOf(counter.start);
  const Stmt *header = isLoop(setting) ? Loop(setting).init : setting;
  if (findNode<DeclRefExpr>(counter.start, [&](const DeclRefExpr *name) {
        const auto *variable = dyn_cast<VarDecl>(name->getDecl());
        const auto *loop =
            dyn_cast<ForStmt>(unit.statementOf(bound.limit)->stripLabelLikeStatements());
        return variable &&
               (!writesIn(unit, variable, header).empty() ||
                (loop && loop->getInit() && !writesIn(unit, variable, loop->getInit()).empty()));
      }))
    return std::nullopt;
  const auto start = affineOf(unit, counter.start);
  const auto limit = affineOf(unit, bound.limit);
  if (!start || !limit)
    return std::nullopt;
  Affine distance = rises ? *limit - *start : *start - *limit;
  distance.constant += bound.op == BO_LE || bound.op == BO_GE;
  const QualType type = counter.variable->getType();
  distance.isExact &= type->isSignedIntegerType() && bound.type->isSignedIntegerType() &&
                      !unit.ast().isPromotableIntegerType(type);
  return distance;
}

SmallVector<const Expr *, 2> operandsOf(const Expr *expr, BinaryOperatorKind op) {
  if (!expr)
    return {};
  const auto *chain = dyn_cast<BinaryOperator>(expr->IgnoreParens());
  if (!chain || chain->getOpcode() != op)
    return {expr};
  auto operands = operandsOf(chain->getLHS(), op);
  operands.append(operandsOf(chain->getRHS(), op));
  return operands;
}

const Stmt *targetOf(const Unit &unit, const Stmt *jump) {
  const Stmt *target = jump;
  while (target && !isLoop(target) && !isa<CXXForRangeStmt>(target) &&
         !(isa<SwitchStmt>(target) && isa<BreakStmt>(jump)))
    target = unit.parent(target);
  return target;
}

Jumps jumpsOf(const Unit &unit, const Loop &loop) {
  Jumps jumps;
  forEach(loop.body, [&](const Stmt *node) {
    if (const auto *jump = dyn_cast<GotoStmt>(node))
      (unit.encloses(loop.body, jump->getLabel()->getStmt()) ? jumps.skips : jumps.escapes)
          .push_back(node);
    else if (isa<ReturnStmt>(node))
      jumps.escapes.push_back(node);
    else if (isa<BreakStmt, ContinueStmt>(node) && targetOf(unit, node) == loop.statement)
      (isa<BreakStmt>(node) ? jumps.breaks : jumps.continues).push_back(node);
  });
  return jumps;
}

bool precedes(const Unit &unit, const Stmt *first, const Stmt *second) {
  const Stmt *common = first;
  while (!unit.encloses(common, second))
    common = unit.parent(common);
  for (const Stmt *child : common->children())
    if (child && (unit.encloses(child, first) || unit.encloses(child, second)))
      return common != first && common != second && unit.encloses(child, first);
  return false;
}

const Stmt *statementBefore(const Unit &unit, const Stmt *statement) {
  return neighbour(unit, statement, -1);
}

const Stmt *statementAfter(const Unit &unit, const Stmt *statement) {
  return neighbour(unit, statement, 1);
}

} // namespace unspill
