#include "analysis/loops/TripLimit.h"

#include "analysis/memory/Elements.h"
#include "analysis/values/Ranges.h"

using namespace clang;

namespace unspill {
namespace {

/// The size of what `access` picks from, as it is written where that is possible.
std::optional<Affine> sizeOf(const Unit &unit, const ArraySubscriptExpr *access, Pins &pins) {
  const Expr *aggregate = aggregateOf(access);
  const VarDecl *variable = aggregate ? variableHolding(aggregate) : nullptr;
  if (!variable || !isPrivate(variable))
    return std::nullopt;
  if (const auto *vector = aggregate->getType()->getAs<VectorType>())
    return hasGenericType(unit, aggregate) ? std::nullopt
                                           : std::optional(Affine{vector->getNumElements()});
  unsigned depth = 0;
  const Expr *base = aggregate->IgnoreParens();
  for (; isa<ArraySubscriptExpr>(base); ++depth)
    base = aggregateOf(cast<ArraySubscriptExpr>(base))->IgnoreParens();
  const auto sizes = writtenSizesOf(variable);
  Pins used;
  if (!isa<DeclRefExpr>(base) || depth >= sizes.size() || !pinSizes(unit, variable, used))
    return std::nullopt;
  if (auto written = sizes[depth] && unit.isInText(sizes[depth]->getBeginLoc())
                         ? affineOf(unit, sizes[depth])
                         : std::nullopt)
    return written;
  pins.merge(used);
  return Affine{dimensionsOf(unit.ast(), aggregate->getType()).front()};
}

bool runsAtLeastOnce(const Unit &unit, const Loop &loop) {
  const auto bound = boundOf(unit, loop, loop.condition);
  const auto distance = bound ? distanceOf(unit, *bound) : std::nullopt;
  const Jumps jumps = jumpsOf(unit, loop);
  return distance && distance->terms.empty() && distance->constant > 0 &&
         (distance->isExact || fixedValue(unit, bound->counter.start) >= 0) &&
         !jumps.leavesEarly() && jumps.continues.empty();
}

} // namespace

bool canSpell(const Unit &unit, const FunctionDecl &function, const Affine &affine,
              const Stmt *place) {

  return llvm::all_of(affine.terms, [&](const auto &term) {
    return !findNode<DeclRefExpr>(term.second.expr, [&](const DeclRefExpr *use) {
      const NamedDecl *local = localNamed(unit, function, use->getDecl()->getName(), place);
      return local ? local != use->getDecl() : !use->getDecl()->isDefinedOutsideFunctionOrMethod();
    });
  });
}

void TripLimits::forEachCertainAccess(const Stmt *region,
                                      llvm::function_ref<void(const ArraySubscriptExpr *)> visit) {

  forEach(region, [&](const Stmt *node) {
    if (!isa<ArraySubscriptExpr, ForStmt>(node) || !isUnconditionalIn(unit, node, region))
      return;
    // Forming an address is no access.
    if (const auto *access = dyn_cast<ArraySubscriptExpr>(node)) {
      if (accessOf(unit, access).kind != Access::Address)
        visit(access);
    } else if (runsAtLeastOnce(unit, Loop(node))) {
      forEachCertainAccess(Loop(node).body, visit);
    }
  });
}

std::optional<Span> TripLimits::spanOf(const ArraySubscriptExpr *access) {
  const auto index = affineOf(unit, access->getIdx(), loop.body);
  const std::int64_t factor = index ? index->factorOf(counter.variable) : 0;
  Pins used;
  const auto size = factor ? sizeOf(unit, access, used) : std::nullopt;
  if (!size)
    return std::nullopt;
  // Where the index can wrap, many counters give one index, so the counter must start near zero.
  constexpr std::int64_t Near = 1 << 16;
  if (index->changesWidth || (!index->isExact && std::abs(factor) > 1))
    if (const Interval start = counter.start ? rangeOf(unit, counter.start) : Interval{0, Near};
        start.low <= -Near || start.high >= Near)
      return std::nullopt;
  // factor * counter lies in [-rest, size - 1 - rest]. What varies in the rest widens that.
  const Affine rest = index->without(counter.variable);
  Span scaled{Affine{-rest.constant}, *size - Affine{1 + rest.constant}};
  for (const auto &[key, term] : rest.terms) {
    const Affine single{.terms = {{key, term}}};
    if (unrolling.isKnownAt(loop.statement, term.expr, nullptr)) {
      scaled = {scaled.low - single, scaled.high - single};
      continue;
    }

    const Interval range = rangeOf(unit, term.expr);
    if (range.low < -Near || range.high > Near || findUse(term.expr, counter.variable))
      return std::nullopt;
    const auto [least, most] = std::minmax({range.low * term.factor, range.high * term.factor});
    scaled = {scaled.low - Affine{most}, scaled.high - Affine{least}};
  }
  if (factor < 0)
    scaled = {Affine{} - scaled.high, Affine{} - scaled.low};
  if (std::abs(factor) != 1) {
    const auto low = pinnedValue(unit, scaled.low, used);
    const auto high = pinnedValue(unit, scaled.high, used);
    if (!low || !high)
      return std::nullopt;
    scaled = {Affine{llvm::divideCeilSigned(*low, std::abs(factor))},
              Affine{llvm::divideFloorSigned(*high, std::abs(factor))}};
  }
  if (!canSpell(unit, function, scaled.low, loop.body) ||
      !canSpell(unit, function, scaled.high, loop.body))
    return std::nullopt;
  pins.merge(used);
  return scaled;
}

std::optional<Span> TripLimits::spanIn(const Stmt *region) {
  std::optional<Span> span;
  forEachCertainAccess(region, [&](const ArraySubscriptExpr *access) {
    const auto isBefore = [&](const Stmt *jump) { return precedes(unit, jump, access); };
    const bool maySkip = unit.encloses(loop.body, access) &&
                         llvm::any_of(llvm::concat<const Stmt *const>(jumps.breaks, jumps.continues,
                                                                      jumps.escapes, jumps.skips),
                                      isBefore);
    if (!span && !maySkip)
      span = spanOf(access);
  });
  return span;
}

std::optional<Affine> TripLimits::lastFor(const ArraySubscriptExpr *access, bool followsCondition) {
  const auto isBefore = [&](const Stmt *node) { return precedes(unit, node, access); };
  if (llvm::any_of(jumps.continues, isBefore) || llvm::any_of(jumps.skips, isBefore))
    return std::nullopt;
  const auto span = spanOf(access);
  if (!span)
    return std::nullopt;
  Affine last = counter.step > 0 ? span->high : span->low;
  const bool inIncrement = loop.increment && unit.encloses(loop.increment, counter.update);
  const bool inCondition = loop.condition && unit.encloses(loop.condition, counter.update);
  // Within one statement the order is not certain, so the looser limit stands.
  if (!inIncrement && !(inCondition && followsCondition) && isBefore(counter.update) &&
      unit.statementOf(counter.update) != unit.statementOf(access) &&
      findUse(access->getIdx(), counter.variable))
    last.constant -= counter.step;
  if (llvm::any_of(jumps.breaks, isBefore) || llvm::any_of(jumps.escapes, isBefore))
    last.constant += counter.step;
  return last;
}

void TripLimits::keepTighter(std::optional<Affine> &best,
                             const std::optional<Affine> &other) const {
  Pins unused;
  if (other && (!best || pinnedValue(unit, *other - *best, unused).value_or(0) * counter.step < 0))
    best = other;
}

std::optional<Affine> TripLimits::lastIn(const Stmt *region, bool followsCondition) {
  std::optional<Affine> best;
  forEachCertainAccess(region, [&](const ArraySubscriptExpr *access) {
    keepTighter(best, lastFor(access, followsCondition));
  });
  // Two arms that both make an access are as good as one that is certain.
  forEach<IfStmt>(region, [&](const IfStmt *branch) {
    if (best || !branch->getElse() || !isUnconditionalIn(unit, branch, region))
      return;
    const auto then = lastIn(branch->getThen(), followsCondition);
    const auto otherwise = then ? lastIn(branch->getElse(), followsCondition) : std::nullopt;
    if (otherwise && (*then - *otherwise).terms.empty())
      best = (*then - *otherwise).constant * counter.step > 0 ? then : otherwise;
  });
  return best;
}

std::optional<TripLimit> TripLimits::find() {
  const bool isConditionPure = isPure(unit, loop.condition);
  std::optional<Affine> last = lastIn(loop.body, !isConditionPure);
  bool followsCondition = !isConditionPure;
  // An access in the condition limits it too, if nothing before it has an effect.
  if (!last && loop.testsFirst())
    for (const Expr *test : operandsOf(loop.condition, BO_LAnd)) {
      last = lastIn(test, false);
      followsCondition &= !last;
      if (last || !isPure(unit, test))
        break;
    }
  const bool isByAccess = last.has_value();
  for (const Expr *test : operandsOf(loop.condition, BO_LAnd)) {
    const auto bound = boundOf(unit, loop, test);
    if (!bound || bound->counter.variable != counter.variable || !isConditionPure ||
        !bound->type->isSignedIntegerType())
      continue;
    const Interval range = rangeOf(unit, bound->limit);
    const bool isStrict = bound->op == BO_LT || bound->op == BO_GT;
    if (counter.step > 0 && (bound->op == BO_LT || bound->op == BO_LE) &&
        range.high <= unrolling.limits.trips)
      keepTighter(last, Affine{range.high - isStrict});
    else if (counter.step < 0 && (bound->op == BO_GT || bound->op == BO_GE) &&
             -range.low <= unrolling.limits.trips)
      keepTighter(last, Affine{range.low + isStrict});
  }
  if (!last)
    return std::nullopt;
  return TripLimit{*last, isByAccess, followsCondition, isByAccess && jumps.leavesEarly()};
}

} // namespace unspill
