// The facts about a build that code can rest on, and the guards that test them.
#pragma once

#include "source/edit/Expression.h"
#include "source/parse/Unit.h"

#include <map>

namespace unspill {

/// Facts that hold in this build and maybe not in others: each key is an expression, usually a
/// macro's name, that has the given value. Code that relies on them needs a guard.
using Pins = std::map<std::string, std::int64_t>;

/// Both of two constant tests, either of which may be empty. In C they are joined by `&`, since
/// some compilers warn of a constant after `&&`.
Expression bothConstants(const Unit &unit, const Expression &first, const Expression &second);

/// A test of all the pins; empty text if there are none.
Expression testOf(const Unit &unit, const Pins &pins);

/// Whether an `if` around `node` tests for this fact, as a guard does.
bool isGuaranteed(const Unit &unit, const clang::Stmt *node, const std::string &text,
                  std::int64_t value);

/// The part of a variable's initialiser that could put its values in other elements, or give a
/// string other characters, in another build. Null if there is none.
const clang::Expr *findOptionalLayout(const Unit &unit, const clang::VarDecl *variable);

/// The sizes of an array's dimensions as they are written, outermost first, through typedefs. One
/// that an initialiser gives is null.
llvm::SmallVector<const clang::Expr *, 2> writtenSizesOf(const clang::DeclaratorDecl *array);
/// Adds what the array's dimensions rest on to `pins`. Returns false if no pin can say it.
bool pinSizes(const Unit &unit, const clang::DeclaratorDecl *array, Pins &pins);

} // namespace unspill
