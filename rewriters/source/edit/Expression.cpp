#include "source/edit/Expression.h"

#include "source/builds/Macros.h"
#include "source/parse/Lowering.h"
#include "source/parse/Unit.h"

#include <llvm/ADT/StringExtras.h>

using namespace clang;

namespace unspill {
namespace {

Precedence precedenceOf(BinaryOperatorKind op) {
  using B = BinaryOperator;
  if (B::isMultiplicativeOp(op))
    return Precedence::Multiplicative;
  if (B::isAdditiveOp(op))
    return Precedence::Additive;
  if (B::isShiftOp(op))
    return Precedence::Shift;
  if (B::isRelationalOp(op))
    return Precedence::Relational;
  switch (op) {
  case BO_EQ:
  case BO_NE:
    return Precedence::Equality;
  case BO_And:
    return Precedence::BitAnd;
  case BO_Xor:
    return Precedence::BitXor;
  case BO_Or:
    return Precedence::BitOr;
  case BO_LAnd:
    return Precedence::LogicalAnd;
  case BO_LOr:
    return Precedence::LogicalOr;
  case BO_Comma:
    return Precedence::Comma;
  default:
    return Precedence::Assignment;
  }
}

/// Stricter than the grammar where compilers warn about mixing operators.
Precedence neededByOperand(BinaryOperatorKind op, bool isLeft) {
  const Precedence own = precedenceOf(op);
  if (own == Precedence::Assignment)
    return isLeft ? Precedence::Unary : own;
  if (BinaryOperator::isShiftOp(op) || BinaryOperator::isBitwiseOp(op))
    return Precedence::Multiplicative;
  if (own == Precedence::Equality || own == Precedence::Relational)
    return Precedence::Shift;
  return isLeft ? own : static_cast<Precedence>(static_cast<int>(own) + 1);
}

} // namespace

Precedence precedenceOf(const Expr *expr) {
  expr = expr->IgnoreImpCasts();
  if (const auto *value = dyn_cast<OpaqueValueExpr>(expr); value && value->getSourceExpr())
    return precedenceOf(value->getSourceExpr());
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr))
    return precedenceOf(temporary->getSubExpr());
  if (lambdaBehind(expr))
    return Precedence::Primary;
  if (const auto *op = dyn_cast<CXXOperatorCallExpr>(expr))
    return op->isInfixBinaryOp()
               ? precedenceOf(BinaryOperator::getOverloadedOpcode(op->getOperator()))
           : op->getOperatorLoc() == op->getBeginLoc() ? Precedence::Unary
                                                       : Precedence::Primary;
  // A conversion that is not written binds as its operand does.
  if (const Expr *written = expr->IgnoreUnlessSpelledInSource();
      written != expr && !isa<ParenExpr>(expr) &&
      written->getSourceRange() == expr->getSourceRange())
    return precedenceOf(written);
  if (isa<CXXNamedCastExpr, CXXFunctionalCastExpr>(expr))
    return Precedence::Primary;
  if (const auto *call = dyn_cast<CallExpr>(expr); call && isa<OpaqueValueExpr>(call->getCallee()))
    return precedenceOf(call->getArg(0));
  if (const auto *op = dyn_cast<BinaryOperator>(expr))
    return precedenceOf(op->getOpcode());
  if (const auto *op = dyn_cast<UnaryOperator>(expr))
    return op->isPostfix() ? Precedence::Primary : Precedence::Unary;
  if (isa<AbstractConditionalOperator>(expr))
    return Precedence::Conditional;
  return isa<CastExpr, UnaryExprOrTypeTraitExpr, CompoundLiteralExpr>(expr) ? Precedence::Unary
                                                                            : Precedence::Primary;
}

Precedence precedenceInAnyBuild(const Unit &unit, const Expr *expr) {
  expr = expr->IgnoreImpCasts();
  Precedence loosest = precedenceOf(expr);
  if (const auto option = unit.optionAt(expr);
      option && !option->isTyped && expr->getBeginLoc().isMacroID() &&
      unit.macros().kindOf(option->name) == Macros::Kind::Open)
    return std::min(loosest, Precedence::Shift);
  if (isa<BinaryOperator, UnaryOperator, CStyleCastExpr>(expr))
    for (const Stmt *operand : expr->children())
      loosest = std::min(loosest, precedenceInAnyBuild(unit, cast<Expr>(operand)));
  return loosest;
}

Precedence precedenceNeededAt(const Unit &unit, const Expr *expr) {
  const Precedence own = precedenceOf(expr);
  const Stmt *parent = unit.parent(expr);
  while (isa_and_nonnull<ImplicitCastExpr, ConstantExpr>(parent)) {
    expr = cast<Expr>(parent);
    parent = unit.parent(expr);
  }
  // An operator or a conversion that is a call in the tree is none in the text.
  if (!parent || isInOpaqueCall(unit, expr) ||
      isa<CXXOperatorCallExpr, CXXConstructExpr, MaterializeTemporaryExpr>(parent))
    return own;
  if (const auto *op = dyn_cast<BinaryOperator>(parent))
    return std::min(own, neededByOperand(op->getOpcode(), expr == op->getLHS()));
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(parent))
    return std::min(own,
                    expr == choice->getCond() ? Precedence::LogicalOr : Precedence::Conditional);
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(parent))
    return expr == subscript->getRHS() ? Precedence::Comma : Precedence::Primary;
  if (isa<CallExpr, InitListExpr, DeclStmt, AsTypeExpr>(parent))
    return Precedence::Assignment;
  if (isa<ParenExpr>(parent) || !isa<Expr>(parent))
    return Precedence::Comma;
  return precedenceOf(cast<Expr>(parent));
}

Expression binary(const Expression &left, BinaryOperatorKind op, const Expression &right) {
  return {left.as(neededByOperand(op, true)) + (op == BO_Comma ? "" : " ") +
              BinaryOperator::getOpcodeStr(op) + " " + right.as(neededByOperand(op, false)),
          precedenceOf(op)};
}

Expression joined(const Expression &left, BinaryOperatorKind op, const Expression &right) {
  return left.text.empty() ? right : right.text.empty() ? left : binary(left, op, right);
}

Expression conditional(const Expression &test, const Expression &then,
                       const Expression &otherwise) {
  return {test.as(Precedence::LogicalOr) + " ? " + then.as(Precedence::LogicalOr) + " : " +
              otherwise.as(Precedence::Conditional),
          Precedence::Conditional};
}

Expression converted(const Text &type, const Expression &value) {
  // After a vector type, a parenthesis starts a list of lanes and ends the operand.
  const StringRef text = value.text.str();
  const bool looksLikeLanes = !type.empty() && llvm::isDigit(type.str().back()) &&
                              (value.precedence == Precedence::Comma ||
                               (value.precedence == Precedence::Primary && text.starts_with("(") &&
                                (text.contains(',') || !text.ends_with(")"))));
  const Text operand = value.as(Precedence::Unary);
  return {"(" + type + ")" + (looksLikeLanes ? "(" + operand + ")" : operand), Precedence::Unary};
}

Expression negated(const Expression &test) {
  return {"!" + test.as(Precedence::Unary), Precedence::Unary};
}

Expression number(std::int64_t value) {
  return {std::to_string(value), value < 0 ? Precedence::Unary : Precedence::Primary};
}

std::optional<std::int64_t> numberIn(const Expression &expression) {
  std::int64_t value = 0;
  const bool isNumber = llvm::to_integer(expression.text.str(), value, 10);
  // A leading zero makes it octal.
  return isNumber && expression.text.str() == std::to_string(value) ? std::optional(value)
                                                                    : std::nullopt;
}

Expression plus(const Expression &left, const Expression &right) {
  const auto a = numberIn(left);
  const auto b = numberIn(right);
  return a && b ? number(*a + *b) : a == 0 ? right : b == 0 ? left : binary(left, BO_Add, right);
}

Expression minus(const Expression &left, const Expression &right) {
  return numberIn(right) == 0 ? left : binary(left, BO_Sub, right);
}

Expression times(const Expression &left, const Expression &right) {
  const auto a = numberIn(left);
  const auto b = numberIn(right);
  if (a && b)
    return number(*a * *b);
  return a == 0 || b == 1 ? left : a == 1 ? right : binary(left, BO_Mul, right);
}

Expression over(const Expression &left, const Expression &right) {
  const auto a = numberIn(left);
  const auto b = numberIn(right);
  return a && b && *b != 0 ? number(*a / *b) : b == 1 ? left : binary(left, BO_Div, right);
}

} // namespace unspill
