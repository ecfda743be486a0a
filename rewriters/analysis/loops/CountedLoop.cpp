#include "analysis/loops/CountedLoop.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/MemoryEffects.h"
#include "analysis/values/Ranges.h"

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
        accessOf(unit, subscript).kind != Access::Address && !hasGenericSize(unit, array))
      end = std::min<std::int64_t>(end, type->getZExtSize());
  }
  return end;
}

bool isWithinBounds(const Unit &unit, const ArraySubscriptExpr *subscript) {
  const VarDecl *variable = variableHolding(subscript);
  // Only an address is formed from any other, unless it is loaded.
  if (!variable)
    return true;
  const QualType type = aggregateOf(subscript)->getType();
  const auto *array = unit.ast().getAsConstantArrayType(type);
  const Interval index = rangeOf(unit, subscript->getIdx());
  return array && !hasGenericSize(unit, variable) && index.low >= 0 &&
         index.high < array->getSExtSize();
}

struct Header {
  const VarDecl *counter = nullptr;
  const Expr *limit = nullptr;
};

/// The two sides of a loop's test, whether or not the limit is known to be steady.
Header headerOf(const ForStmt *loop) {
  const Expr *test = loop->getCond();
  const auto *compare = test ? dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts()) : nullptr;
  if (!compare || !compare->isComparisonOp())
    return {};
  const VarDecl *left = variableNamedBy(compare->getLHS());
  return left && findUse(loop->getInc(), left)
             ? Header{left, compare->getRHS()}
             : Header{variableNamedBy(compare->getRHS()), compare->getLHS()};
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

static bool followsCounters(const Unit &unit, const Expr *index, ArrayRef<const CallExpr *> calls,
                            bool needsFixedTrips) {
  // A variable that is being looked at, or has passed already, need not be looked at again.
  std::set<std::pair<const VarDecl *, size_t>> seen;
  const std::function<bool(const Expr *, size_t)> follows = [&](const Expr *expr, size_t depth) {
    const auto isSettled = [&](const DeclRefExpr *name, const VarDecl *variable) {
      if (const auto *parameter = dyn_cast<ParmVarDecl>(variable))
        return depth > 0 && parameter->getDeclContext() == definitionCalledBy(calls[depth - 1]) &&
               writesIn(unit, variable, ownerOf(variable)->getBody()).empty() &&
               follows(argumentsOf(calls[depth - 1])[parameter->getFunctionScopeIndex()],
                       depth - 1);
      if (const Expr *value = onlyValueOf(unit, variable))
        return !seen.emplace(variable, depth).second || follows(value, depth);
      for (const Stmt *outer = unit.parent(name); outer; outer = unit.parent(outer))
        if (const auto *loop = dyn_cast<ForStmt>(outer);
            loop && unit.encloses(loop->getBody(), name))
          if (const auto header = headerOf(loop); header.counter == variable)
            if (llvm::any_of(countersOf(unit, Loop(loop)), [&](const Counter &counter) {
                  return counter.variable == variable && counter.start &&
                         follows(counter.start, depth);
                }))
              return !needsFixedTrips || follows(header.limit, depth);
      return false;
    };
    return isPure(unit, expr) && !findNode<Expr>(expr, [&](const Expr *part) {
             const auto *name = dyn_cast<DeclRefExpr>(part);
             const VarDecl *variable = name ? variableNamedBy(name) : nullptr;
             return isa<CallExpr, ArraySubscriptExpr, MemberExpr>(part) ||
                    (variable && !isSettled(name, variable));
           });
  };
  return follows(index, calls.size());
}

bool isHarmless(const Unit &unit, const Expr *expr) {
  return isPure(unit, expr) && !readsMemory(unit, expr) &&
         !findNode<Expr>(expr, [&](const Expr *part) {
           // Constant memory never changes, but it does end.
           if (const auto load = loadAt(unit, part))
             return !isa<DeclRefExpr>(load->expr);
           if (isa<CXXConstructExpr>(part))
             return true;
           if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(part);
               subscript && !isWithinBounds(unit, subscript))
             return true;
           if (const auto *call = dyn_cast<CallExpr>(part))
             return !builtinOf(call) || llvm::any_of(call->arguments(), [&](const Expr *arg) {
               return arg->getType()->isPointerType() || languageOf(unit).isHandle(arg->getType());
             });
           const auto *op = dyn_cast<BinaryOperator>(part);
           return op && (op->getOpcode() == BO_Div || op->getOpcode() == BO_Rem) &&
                  op->getType()->hasIntegerRepresentation() && rangeOf(unit, op->getRHS()).low <= 0;
         });
}

bool followsCounters(const Unit &unit, const Expr *index, ArrayRef<const CallExpr *> calls) {
  return followsCounters(unit, index, calls, /*needsFixedTrips=*/true);
}

bool isMadeOfCounters(const Unit &unit, const Expr *index) {
  return followsCounters(unit, index, {}, /*needsFixedTrips=*/false);
}

} // namespace unspill
