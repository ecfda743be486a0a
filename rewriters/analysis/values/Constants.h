// The values of integer expressions, and which build options they rest on.
//
// Clang's evaluator cannot be used for this: it knows neither the values that a counter takes nor
// which macros a result depends on.
#pragma once

#include "analysis/values/Pins.h"

namespace unspill {

using Integer = std::optional<llvm::APSInt>;

/// Supplies what an evaluation cannot find in the expression itself.
struct Environment {
  /// The value of a variable. If it gives none, a variable that only ever has a constant
  /// initialiser still counts as that constant.
  llvm::function_ref<Integer(const clang::VarDecl *)> load;
  /// Carries out an assignment or increment. Returns false if it cannot.
  llvm::function_ref<bool(const clang::VarDecl *, const llvm::APSInt &)> store;
  /// Is told of each fact about the build that is used. Returns false to forbid the use.
  llvm::function_ref<bool(const std::string &, std::int64_t)> pin;
};

/// Succeeds only if evaluating `expr` has no effect but the calls to `store`. Callbacks may have
/// been called even if it fails.
Integer evaluate(const Unit &unit, const clang::Expr *expr, const Environment &environment);

/// The value in every build.
std::optional<std::int64_t> fixedValue(const Unit &unit, const clang::Expr *expr);
/// The value in this build. Adds what it rests on to `pins`.
std::optional<std::int64_t> pinnedValue(const Unit &unit, const clang::Expr *expr, Pins &pins);

/// An option that is 2 in this build may be 2u in another. Returns whether it is signed here, and
/// `pin` allows a test of that.
bool pinSigned(const Unit &unit, const clang::Expr *option, decltype(Environment::pin) pin);

} // namespace unspill
