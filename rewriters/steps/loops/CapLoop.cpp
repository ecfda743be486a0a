//   float x[32];                       for (int i = 0; i < 32; i++)
//   for (int i = 0; i < n; i++)   =>     if (i < n)
//     x[i] = ...                           x[i] = ...
//
// In a hot loop a block of iterations shares one test, so that its loads can overlap. A loop of any
// other shape just gains the limit as a further condition.
#include "analysis/loops/Liveness.h"
#include "analysis/loops/TripLimit.h"
#include "analysis/values/Ranges.h"
#include "source/text/Comments.h"
#include "steps/emit/Declarators.h"
#include "steps/loops/LoopRewrite.h"

using namespace clang;

namespace unspill {
namespace {

/// Whether the counter starts as a small natural number, so that its signedness does not matter.
bool startsNatural(const Unit &unit, const Counter &counter) {
  const Interval start = counter.start ? rangeOf(unit, counter.start) : Interval{-1, -1};
  return start.low >= 0 && start.high <= INT32_MAX;
}

/// Whether the counter does not start beyond `last`. Adds what that rests on to `pins`.
bool startsWithin(const LoopRewrite &rewrite, const Counter &counter, const Affine &last,
                  Pins &pins) {
  const Unit &unit = rewrite.unit;
  const bool rises = counter.step > 0;
  const auto isWithin = [&](std::int64_t start, std::int64_t end) {
    return rises ? start <= end : start >= end;
  };
  if (counter.start) {
    const Interval start = rangeOf(unit, counter.start);
    // An array's size is at least one in every build.
    const bool isSize = rises && last.terms.size() == 1 && last.terms.begin()->second.factor == 1 &&
                        start.high == 0 &&
                        !findNode<DeclRefExpr>(last.terms.begin()->second.expr) &&
                        last.constant >= -1;
    if (isSize || (last.terms.empty() && isWithin(rises ? start.high : start.low, last.constant)))
      return true;
  }
  const auto start = rewrite.unrolling.valueAt(rewrite.loop.statement, counter.variable, pins);
  const auto end = pinnedValue(unit, last, pins);
  return start && end && isWithin(*start, *end);
}

/// `body` under a test, without braces if it is one expression that had none.
Text guarded(const LoopRewrite &rewrite, const Expression &test, const Text &body) {
  return isa<Expr>(rewrite.loop.body)
             ? rewrite.style.under(rewrite.style.header("if", test.text), body)
             : rewrite.style.branch(test.text, body);
}

/// `position` has not passed `last`.
Expression isWithin(Edits &edits, Expression position, const Counter &counter, const Affine &last) {
  const bool rises = counter.step > 0;
  const bool isPlain =
      counter.variable->getType()->isSignedIntegerType() ||
      (rises && last.terms.empty() && last.constant >= 0 && startsNatural(edits.unit, counter));
  if (!isPlain)
    position = converted("int", position);
  return binary(position, rises ? BO_LT : BO_GE, print(edits, last + Affine{rises}));
}

/// The comparison that, once false, stays false for the rest of the counter's values.
std::optional<BinaryOperatorKind> monotonicTest(const LoopRewrite &rewrite, const Bound &bound,
                                                const TripLimit &limit) {
  const Counter &counter = bound.counter;
  const bool rises = counter.step > 0;
  const bool keepsOrder =
      (bound.type->isSignedIntegerType() && counter.variable->getType()->isSignedIntegerType()) ||
      (rises && startsNatural(rewrite.unit, counter));
  if (!keepsOrder)
    return std::nullopt;
  if (bound.op != BO_NE)
    return rises == (bound.op == BO_LT || bound.op == BO_LE) ? std::optional(bound.op)
                                                             : std::nullopt;
  // A counter that starts past its bound would run off the array.
  const bool mustArrive =
      limit.isByAccess && std::abs(counter.step) == 1 && !rewrite.jumps.leavesEarly();
  return mustArrive ? std::optional(rises ? BO_LT : BO_GT) : std::nullopt;
}

bool isHot(const LoopRewrite &rewrite) {
  for (const Stmt *outer = rewrite.unit.parent(rewrite.loop.statement); outer;
       outer = rewrite.unit.parent(outer))
    if (isLoop(outer) && !rewrite.unrolling.isUnrolled(outer))
      return true;
  return !isKernel(rewrite.edits.function);
}

void writeBlocks(const LoopRewrite &rewrite, const Bound &bound, BinaryOperatorKind op,
                 const Affine &last) {
  Edits &edits = rewrite.edits;
  const Style &style = rewrite.style;
  const Counter &counter = bound.counter;
  const Expression i{refer(counter.variable)};
  const Expression block{edits.freshName(counter.variable->getNameAsString() + "_block")};
  const Text type = elementTypeOf(rewrite.unit, counter.variable);
  const auto within = [&](const Expression &position) {
    return isWithin(edits, position, counter, last);
  };
  const auto holds = [&](const Expression &position) {
    return binary(position, op, edits.copy(bound.limit));
  };
  const Expression final = binary(block, BO_Add, number((rewrite.blockSize - 1) * counter.step));
  const Text init =
      (isa<DeclStmt>(rewrite.loop.init) ? type + " " : Text()) + i.text + " = " + block.text;
  const Expression increment = rewrite.takeIncrement();
  const Text body = edits.takeBody(rewrite.loop.body);

  const Text full = style.block(rewrite.header(init, binary(i, BO_LE, final), increment), body);
  const Text partial = style.block(
      rewrite.header(init, binary(binary(i, BO_LT, final), BO_LAnd, within(i)), increment),
      guarded(rewrite, holds(i),
              withoutComments(body, rewrite.unit.ast().getLangOpts()).duplicate()));
  const Text header = rewrite.header(
      type + " " + block.text + " = " + edits.take(counter.start).argument(), within(block),
      binary(block, BO_AddAssign, number(rewrite.blockSize * counter.step)));
  rewrite.replace(style.block(
      header, style.elseIf(style.branch(binary(within(final), BO_LAnd, holds(final)).text, full),
                           style.branch(holds(block).text, partial))));
}

/// Returns whether the loop is a plain counted one, whose bound can become a guard.
bool writeGuards(const LoopRewrite &rewrite, const Counter &counter, const TripLimit &limit,
                 std::int64_t trips) {
  const Unit &unit = rewrite.unit;
  const Loop &loop = rewrite.loop;
  const auto bound = boundOf(unit, loop, loop.condition);
  const auto op = bound && bound->counter.variable == counter.variable
                      ? monotonicTest(rewrite, *bound, limit)
                      : std::nullopt;

  if (!op || loop.increment != counter.update ||
      !isDeadAfter(unit, counter.variable, loop.statement))
    return false;
  const auto *declaration = dyn_cast_or_null<DeclStmt>(loop.init);
  const bool onlySetsCounter =
      counter.start && loop.init && unit.encloses(loop.init, counter.start) &&
      (declaration ? declaration->isSingleDecl()
                   : variableNamedBy(storedBy(loop.init)) == counter.variable);
  if (rewrite.blockSize > 1 && trips > rewrite.blockSize && counter.step > 0 && onlySetsCounter &&
      isHot(rewrite) && rewrite.isBodySmall() && rewrite.jumps.breaks.empty() &&
      !unit.ast().isPromotableIntegerType(counter.variable->getType())) {
    writeBlocks(rewrite, *bound, *op, limit.last);
    return true;
  }
  const Expression i{refer(counter.variable)};
  const Expression guard =
      *op == bound->op ? rewrite.takeCondition() : binary(i, *op, rewrite.edits.take(bound->limit));
  const Text header = rewrite.header(
      rewrite.takeInit(), isWithin(rewrite.edits, i, counter, limit.last), rewrite.takeIncrement());
  rewrite.replace(
      rewrite.style.block(header, guarded(rewrite, guard, rewrite.edits.takeBody(loop.body))));
  return true;
}

void addCondition(const LoopRewrite &rewrite, const Counter &counter, const TripLimit &limit) {
  const Loop &loop = rewrite.loop;
  const Expression within = isWithin(rewrite.edits, {refer(counter.variable)}, counter, limit.last);
  const Expression own = loop.condition && fixedValue(rewrite.unit, loop.condition)
                             ? Expression{}
                             : rewrite.takeCondition();
  const Expression both =
      limit.followsCondition ? joined(own, BO_LAnd, within) : joined(within, BO_LAnd, own);
  if (loop.condition)
    return rewrite.edits.replace(loop.condition, both);
  rewrite.replace(
      rewrite.style.block(rewrite.header(rewrite.takeInit(), both, rewrite.takeIncrement()),
                          rewrite.edits.takeBody(loop.body)));
}

} // namespace

bool capLoop(const LoopRewrite &rewrite) {
  const Unit &unit = rewrite.unit;
  const Stmt *statement = rewrite.loop.statement;
  if (!rewrite.unrolling.isStuck(statement) ||
      (rewrite.loop.condition && fixedValue(unit, rewrite.loop.condition) == 0))
    return false;
  for (const Counter &counter : rewrite.counters) {
    Pins pins;
    const auto limit = rewrite.unrolling.isKnownAt(statement, counter.variable)
                           ? TripLimits(unit, rewrite.edits.function, rewrite.unrolling,
                                        rewrite.loop, counter, pins)
                                 .find()
                           : std::nullopt;
    if (!limit)
      continue;
    Pins unused;
    const auto last = pinnedValue(unit, limit->last, unused);
    const auto start = rewrite.unrolling.valueAt(statement, counter.variable, unused);
    const std::int64_t trips =
        last ? (*last - start.value_or(0)) / counter.step + 1 : rewrite.unrolling.limits.trips;
    // A narrow counter must be able to pass the limit without wrapping.
    if (const QualType type = counter.variable->getType();
        unit.ast().isPromotableIntegerType(type)) {
      const unsigned width = unit.ast().getIntWidth(type);
      const std::int64_t past = last.value_or(0) + counter.step;
      if (!limit->last.terms.empty() ||
          !(type->isSignedIntegerType() ? llvm::isIntN(width, past) : llvm::isUIntN(width, past)))
        continue;
    }
    if ((limit->endsInPart || unit.ast().isPromotableIntegerType(counter.variable->getType())) &&
        !startsWithin(rewrite, counter, limit->last, pins))
      continue;
    const auto saysSo = [&](const Expr *test) {
      const auto bound = boundOf(unit, rewrite.loop, test);
      const auto end = bound && bound->counter.variable == counter.variable
                           ? affineOf(unit, bound->limit)
                           : std::nullopt;
      const Affine beyond = end ? *end - limit->last : Affine{};
      return end && beyond.terms.empty() && beyond.constant == (bound->op == BO_LT);
    };
    if (trips > rewrite.unrolling.limits.trips ||
        llvm::any_of(operandsOf(rewrite.loop.condition, BO_LAnd), saysSo))
      continue;
    rewrite.goal.rely(unit, statement, pins);
    if (!writeGuards(rewrite, counter, *limit, trips))
      addCondition(rewrite, counter, *limit);
    return true;
  }
  return false;
}

} // namespace unspill
