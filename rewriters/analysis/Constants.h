// The values of integer expressions, and which build options they rest on.
//
// Clang's evaluator cannot be used for this: it knows neither the values that a counter takes nor
// which macros a result depends on.
#pragma once

#include "source/Expression.h"
#include "source/Unit.h"

#include <map>

namespace unspill {

/// Facts that hold in this build and maybe not in others: each key is an expression, usually a
/// macro's name, that has the given value. Code that relies on them needs a guard.
using Pins = std::map<std::string, std::int64_t>;

/// `N == 20 && LAG == 1`; empty text if there are no pins.
Expression testOf(const Pins &pins);

/// Whether an `if` around `node` tests for this fact, as a guard does.
bool isGuaranteed(const Unit &unit, const clang::Stmt *node, const std::string &text,
                  std::int64_t value);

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

/// The part of a variable's initialiser that could put its values in other elements, or give a
/// string other characters, in another build. Null if there is none.
const clang::Expr *findConfigurableLayout(const Unit &unit, const clang::VarDecl *variable);

/// The sizes of an array's dimensions as they are written, outermost first, through typedefs. One
/// that an initialiser gives is null.
llvm::SmallVector<const clang::Expr *, 2> writtenSizesOf(const clang::DeclaratorDecl *array);
/// Adds what the array's dimensions rest on to `pins`. Returns false if no pin can say it.
bool pinSizes(const Unit &unit, const clang::DeclaratorDecl *array, Pins &pins);

} // namespace unspill
