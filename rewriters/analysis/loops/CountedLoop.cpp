#include "analysis/loops/CountedLoop.h"

#include "analysis/memory/Kernel.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/MemoryEffects.h"
#include "analysis/values/Ranges.h"
#include "analysis/memory/Variables.h"
#include "source/builds/Macros.h"

using namespace clang;

namespace unspill {
namespace {

constexpr std::int64_t Unlimited = std::int64_t{1} << 31;

/// One more than the greatest value that the counter can have in the body.
std::int64_t endOf(const Unit &unit, const CountedLoop &loop) {
  const Interval limit = rangeOf(unit, loop.limit);
  std::int64_t end = limit.high + loop.isInclusive;
  const Jumps jumps = jumpsOf(unit, Loop(loop.statement));
  if (!jumps.continues.empty() || !jumps.skips.empty() || jumps.leavesEarly())
    return end;
  for (const DeclRefExpr *use : unit.uses(loop.counter)) {
    const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(unit.user(use));
    const VarDecl *array = subscript ? variableNamedBy(subscript->getBase()) : nullptr;
    const auto *type = array ? unit.ast().getAsConstantArrayType(array->getType()) : nullptr;
    const Stmt *body = loop.statement->getBody();
    if (type && unit.encloses(body, use) && isUnconditionalIn(unit, use, body) &&
        accessOf(unit, subscript).kind != Access::Address && !hasConfigurableSize(unit, array) &&
        !unit.macros().isConditional(array->getLocation(), use->getLocation()))
      end = std::min<std::int64_t>(end, type->getZExtSize());
  }
  return end;
}

bool setsOnly(const Stmt *init, const VarDecl *counter) {
  if (const auto *declaration = dyn_cast_or_null<DeclStmt>(init))
    return declaration->isSingleDecl() && declaration->getSingleDecl() == counter;
  return init && variableNamedBy(storedBy(init)) == counter;
}

} // namespace

std::optional<CountedLoop> asCountedLoop(const Unit &unit, const Stmt *statement) {
  const auto *header = dyn_cast<ForStmt>(statement);
  const auto bound = header ? boundOf(unit, Loop(header), header->getCond()) : std::nullopt;
  if (!bound)
    return std::nullopt;
  const Counter &counter = bound->counter;
  if ((bound->op != BO_LT && bound->op != BO_LE) || counter.step <= 0 || !counter.start ||
      counter.update != header->getInc() || !setsOnly(header->getInit(), counter.variable) ||
      unit.ast().isPromotableIntegerType(counter.variable->getType()))
    return std::nullopt;
  CountedLoop loop{header,       counter.variable, counter.start,
                   bound->limit, counter.step,     bound->op == BO_LE};
  const auto tripsBetween = [&](std::int64_t first, std::int64_t end) {
    return std::max<std::int64_t>(0, end - first + loop.step - 1) / loop.step;
  };
  const Interval start = rangeOf(unit, loop.start);
  const std::int64_t end = endOf(unit, loop);
  // A negative start is a huge one to an unsigned comparison.
  if (start.low <= -Unlimited || end >= Unlimited ||
      (start.low < 0 && !bound->type->isSignedIntegerType()))
    return loop;
  loop.maxTrips = tripsBetween(start.low, end);
  if (start.count() == 1 && rangeOf(unit, loop.limit).count() == 1)
    loop.trips = loop.maxTrips;
  return loop;
}

bool followsCounters(const Unit &unit, const Expr *index, bool fixedOnly) {
  const auto isSettled = [&](const DeclRefExpr *name, const VarDecl *variable) {
    if (const Expr *value = onlyValueOf(unit, variable))
      return !findUse(value, variable) && followsCounters(unit, value, fixedOnly);
    for (const Stmt *outer = name; outer; outer = unit.parent(outer)) {
      const auto *loop = dyn_cast<ForStmt>(outer);
      if (!loop || !unit.encloses(loop->getBody(), name))
        continue;
      const auto bound = boundOf(unit, Loop(loop), loop->getCond());
      if (bound && bound->counter.variable == variable)
        return bound->counter.start && followsCounters(unit, bound->counter.start, fixedOnly) &&
               (!fixedOnly || followsCounters(unit, bound->limit, true));
    }
    return false;
  };
  return !findNode<CallExpr>(index) && !readsMemory(unit, index) &&
         !findNode<DeclRefExpr>(index, [&](const DeclRefExpr *name) {
           const auto *variable = dyn_cast<VarDecl>(name->getDecl());
           return variable && !isSettled(name, variable);
         });
}

bool isHarmless(const Unit &unit, const Expr *expr) {
  return isPure(expr) && !readsMemory(unit, expr) && !findNode<Expr>(expr, [&](const Expr *part) {
           // Constant memory never changes, but it does end.
           if (const auto load = loadAt(part))
             return !isa<DeclRefExpr>(load->expr);
           if (const auto *call = dyn_cast<CallExpr>(part))
             return builtinCalledBy(call).empty() ||
                    llvm::any_of(call->arguments(), [](const Expr *arg) {
                      return arg->getType()->isPointerType() || arg->getType()->isImageType();
                    });
           const auto *op = dyn_cast<BinaryOperator>(part);
           return op && (op->getOpcode() == BO_Div || op->getOpcode() == BO_Rem) &&
                  op->getType()->hasIntegerRepresentation() && rangeOf(unit, op->getRHS()).low <= 0;
         });
}

} // namespace unspill
