// Integer expressions as a constant plus multiples of other values.
#pragma once

#include "analysis/values/Constants.h"
#include "source/edit/Edits.h"

namespace unspill {

/// Equals the expression in every build, modulo 2^32 where the expression wraps or narrows.
struct Affine {
  /// A variable, a value that build options set, or any other pure expression.
  struct Term {
    const clang::Expr *expr;
    std::int64_t factor;
  };

  std::int64_t constant = 0;
  /// Keyed so that equal values meet.
  std::map<std::string, Term> terms;
  /// Whether building it made a term drop out.
  bool cancels = false;
  /// Whether all its arithmetic is signed and never narrows, so that it holds exactly.
  bool isExact = true;
  /// Whether it cuts a value short, or widens one that may have wrapped.
  bool changesWidth = false;

  Affine &add(const Affine &other, std::int64_t factor = 1);
  friend Affine operator+(Affine left, const Affine &right) { return left.add(right); }
  friend Affine operator-(Affine left, const Affine &right) { return left.add(right, -1); }

  std::int64_t factorOf(const clang::VarDecl *variable) const;
  Affine without(const clang::VarDecl *variable) const;
};

/// Variables that are declared in `scope` and keep their initial value are replaced by it.
/// `n++` counts as n, and `++n` as n + 1, with n's value from before.
std::optional<Affine> affineOf(const Unit &unit, const clang::Expr *expr,
                               const clang::Stmt *scope = nullptr);

/// The value in this build, if all its terms are constants.
std::optional<std::int64_t> pinnedValue(const Unit &unit, const Affine &affine, Pins &pins);

/// As an `int` expression.
Expression print(Edits &edits, const Affine &affine);

} // namespace unspill
