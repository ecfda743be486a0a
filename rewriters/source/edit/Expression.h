// Builds expression text with the parentheses that it needs, and no more.
#pragma once

#include "source/text/Text.h"

#include <clang/AST/Expr.h>

namespace unspill {

class Unit;

enum class Precedence {
  Comma,
  Assignment,
  Conditional,
  LogicalOr,
  LogicalAnd,
  BitOr,
  BitXor,
  BitAnd,
  Equality,
  Relational,
  Shift,
  Additive,
  Multiplicative,
  Unary,
  Primary,
};

struct Expression {
  Text text;
  Precedence precedence = Precedence::Primary;

  /// The text, in parentheses if it binds less tightly than `needed`.
  Text as(Precedence needed) const { return precedence < needed ? "(" + text + ")" : text; }
  /// As an argument or an initialiser.
  Text argument() const { return as(Precedence::Assignment); }
};

Precedence precedenceOf(const clang::Expr *expr);
/// That of its text in any build: an option may be a bare sum, product or shift.
Precedence precedenceInAnyBuild(const Unit &unit, const clang::Expr *expr);
/// How tightly something must bind to stand where `expr` does.
Precedence precedenceNeededAt(const Unit &unit, const clang::Expr *expr);

Expression binary(const Expression &left, clang::BinaryOperatorKind op, const Expression &right);
/// `left op right`, where either may be empty.
Expression joined(const Expression &left, clang::BinaryOperatorKind op, const Expression &right);
Expression conditional(const Expression &test, const Expression &then, const Expression &otherwise);
Expression converted(const Text &type, const Expression &value);
Expression negated(const Expression &test);
Expression number(std::int64_t value);

// Arithmetic on positions that leaves out what is plainly zero or one.
Expression plus(const Expression &left, const Expression &right);
Expression minus(const Expression &left, const Expression &right);
Expression times(const Expression &left, const Expression &right);
Expression over(const Expression &left, const Expression &right);
/// The value, if the text is a decimal number.
std::optional<std::int64_t> numberIn(const Expression &expression);

} // namespace unspill
