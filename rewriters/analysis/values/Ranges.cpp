#include "analysis/values/Ranges.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"

using namespace clang;

namespace unspill {
namespace {

/// Stands for no limit. Products of two such ends still fit.
constexpr std::int64_t Far = std::int64_t{1} << 31;
constexpr Interval Anything{-Far, Far};
constexpr unsigned DeepestDefinition = 6;

bool isBounded(Interval range) { return -Far < range.low && range.high < Far; }

class Ranges {
public:
  explicit Ranges(const Unit &unit) : unit(unit) {}

  Interval whole(const Expr *expr);

private:
  Interval of(const Expr *expr);
  Interval ofType(QualType type) const;
  Interval compute(const Expr *expr);
  Interval binary(const BinaryOperator *op);
  Interval call(const CallExpr *call);
  Interval variable(const DeclRefExpr *use, const VarDecl *variable);
  Interval through(const Expr *definition);

  const Unit &unit;
  unsigned depth = 0;
};

Interval Ranges::ofType(QualType type) const {
  if (!type->isIntegralOrEnumerationType())
    return Anything;
  const unsigned width = std::min<unsigned>(unit.ast().getIntWidth(type), 33);
  const Interval range = type->isSignedIntegerOrEnumerationType()
                             ? Interval{llvm::minIntN(width), llvm::maxIntN(width)}
                             : Interval{0, static_cast<std::int64_t>(llvm::maxUIntN(width))};
  return width >= 32 ? Interval{range.low < 0 ? -Far : 0, Far} : range;
}

Interval Ranges::of(const Expr *expr) {
  if (const auto value = fixedValue(unit, expr); value && isBounded({*value, *value}))
    return {*value, *value};
  if (!expr->getType()->isIntegralOrEnumerationType() ||
      isa<OpaqueValueExpr>(expr->IgnoreImpCasts()))
    return Anything;
  const Interval type = ofType(expr->getType());
  const Interval range = compute(expr);
  // A result that the type cannot hold wraps, and one with no limit may have.
  return isBounded(range) && type.low <= range.low && range.high <= type.high ? range : type;
}

Interval Ranges::through(const Expr *definition) {
  if (depth == DeepestDefinition)
    return Anything;
  ++depth;
  const Interval range = whole(definition);
  --depth;
  return range;
}

Interval Ranges::compute(const Expr *expr) {
  if (isa<ParenExpr, ConstantExpr, CastExpr>(expr))
    return expr->getType()->isBooleanType() ? Interval{0, 1} : of(cast<Expr>(*expr->child_begin()));
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr))
    return of(choice->getTrueExpr()).hull(of(choice->getFalseExpr()));
  if (const auto *op = dyn_cast<BinaryOperator>(expr))
    return binary(op);
  if (const auto *op = dyn_cast<CallExpr>(expr))
    return call(op);
  if (const auto *op = dyn_cast<UnaryOperator>(expr)) {
    if (op->getOpcode() == UO_Minus) {
      const Interval operand = of(op->getSubExpr());
      return {-operand.high, -operand.low};
    }
    return op->getOpcode() == UO_LNot ? Interval{0, 1} : Anything;
  }
  const VarDecl *named = variableNamedBy(expr);
  return named && isa<DeclRefExpr>(expr) ? variable(cast<DeclRefExpr>(expr), named) : Anything;
}

Interval Ranges::binary(const BinaryOperator *op) {
  if (op->isComparisonOp() || op->isLogicalOp())
    return {0, 1};
  const Interval right = of(op->getRHS());
  if (op->isCommaOp() || op->getOpcode() == BO_Assign)
    return right;
  const Interval left = of(op->getLHS());
  const bool natural = left.low >= 0 && right.low >= 0;
  const unsigned width = unit.ast().getIntWidth(op->getType());
  switch (op->getOpcode()) {
  case BO_And:
    if (left.low < 0 && right.low < 0)
      return Anything;
    return {0, std::min(left.low < 0 ? Far : left.high, right.low < 0 ? Far : right.high)};
  case BO_Rem:
    return right.low > 0 ? Interval{left.low < 0 ? 1 - right.high : 0, right.high - 1} : Anything;
  case BO_Shr:
    if (!natural || right.high >= width)
      return Anything;
    if (left.high < Far)
      return {left.low >> right.high, left.high >> right.low};
    return {0, static_cast<std::int64_t>(
                   std::min<std::uint64_t>(llvm::maxUIntN(width) >> right.low, Far))};
  default:
    break;
  }
  if (!isBounded(left) || !isBounded(right))
    return Anything;
  switch (op->getOpcode()) {
  case BO_Add:
    return {left.low + right.low, left.high + right.high};
  case BO_Sub:
    return {left.low - right.high, left.high - right.low};
  case BO_Mul: {
    const auto [low, high] = std::minmax({left.low * right.low, left.low * right.high,
                                          left.high * right.low, left.high * right.high});
    return {low, high};
  }
  case BO_Div:
    return natural && right.low > 0 ? Interval{left.low / right.high, left.high / right.low}
                                    : Anything;
  case BO_Shl:
    return natural && right.high < 31 ? Interval{left.low << right.low, left.high << right.high}
                                      : Anything;
  case BO_Or:
  case BO_Xor:
    return natural ? Interval{0, static_cast<std::int64_t>(
                                     llvm::NextPowerOf2(std::max(left.high, right.high))) -
                                     1}
                   : Anything;
  default:
    return Anything;
  }
}

Interval Ranges::call(const CallExpr *call) {
  const Builtin::Kind kind = builtinOf(call).value_or(Builtin{}).kind;
  if (kind == Builtin::Minimum || kind == Builtin::Maximum || kind == Builtin::Clamp) {
    const auto combine = [](Interval a, Interval b, bool least) {
      return least ? Interval{std::min(a.low, b.low), std::min(a.high, b.high)}
                   : Interval{std::max(a.low, b.low), std::max(a.high, b.high)};
    };
    const Interval two =
        combine(of(call->getArg(0)), of(call->getArg(1)), kind == Builtin::Minimum);
    return kind == Builtin::Clamp ? combine(two, of(call->getArg(2)), true) : two;
  }
  const FunctionDecl *callee = definitionCalledBy(call);
  if (!callee || hasGenericType(unit, callee))
    return Anything;
  std::optional<Interval> range;
  forEach<ReturnStmt>(callee->getBody(), [&](const ReturnStmt *exit) {
    const Interval value = exit->getRetValue() ? through(exit->getRetValue()) : Anything;
    range = range ? range->hull(value) : value;
  });
  return range.value_or(Anything);
}

Interval Ranges::variable(const DeclRefExpr *use, const VarDecl *variable) {

  if (const Expr *initial = onlyValueOf(unit, variable))
    return through(initial);
  for (const Stmt *outer = unit.parent(use); outer; outer = unit.parent(outer)) {
    if (!isa<ForStmt>(outer) || !unit.encloses(Loop(outer).body, use))
      continue;
    const Loop loop(outer);
    for (const Expr *test : operandsOf(loop.condition, BO_LAnd)) {
      const auto bound = boundOf(unit, loop, test);
      if (!bound || bound->counter.variable != variable || !bound->counter.start ||
          !bound->counter.updatesLast)
        continue;
      const Interval start = through(bound->counter.start);
      const Interval limit = through(bound->limit);
      const Interval type = ofType(variable->getType());
      const std::int64_t step = bound->counter.step;
      if (step > 0 && (bound->op == BO_LT || bound->op == BO_LE) &&
          limit.high + step <= type.high && (start.low >= 0 || bound->type->isSignedIntegerType()))
        return {start.low, std::max(start.low, limit.high - (bound->op == BO_LT))};
      if (step < 0 && (bound->op == BO_GT || bound->op == BO_GE) &&
          limit.low + (bound->op == BO_GT) + step >= std::max(type.low, ofType(bound->type).low) &&
          (start.low >= 0 || bound->type->isSignedIntegerType()))
        return {std::min(start.high, limit.low + (bound->op == BO_GT)), start.high};
    }
  }
  return Anything;
}

Interval Ranges::whole(const Expr *expr) {
  // What a type implies holds only if every build has that type. Masks and the like would still
  // hold, but the full range is always safe.
  const bool isTyped = findNode<Expr>(expr, [&](const Expr *part) {
    const auto *cast = dyn_cast<ExplicitCastExpr>(part);
    const VarDecl *named = isa<DeclRefExpr>(part) ? variableNamedBy(part) : nullptr;

    return (isa<CallExpr>(part) && isOpaqueCall(llvm::cast<CallExpr>(part))) ||
           (cast && unit.isGeneric(cast->getTypeInfoAsWritten()->getTypeLoc())) ||
           (named && hasGenericType(unit, named));
  });
  return isTyped ? Anything : of(expr);
}

} // namespace

Interval rangeOf(const Unit &unit, const Expr *expr) { return Ranges(unit).whole(expr); }

Interval possibleValuesOf(const Unit &unit, const Expr *index, std::int64_t size) {
  const Interval range = rangeOf(unit, index);
  return {std::clamp<std::int64_t>(range.low, 0, size - 1),
          std::clamp<std::int64_t>(range.high, 0, size - 1)};
}

} // namespace unspill
