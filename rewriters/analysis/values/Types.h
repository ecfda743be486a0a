// Which types and sizes are parameters of the build, so that code for them must suit any other.
#pragma once

#include "language/Language.h"

namespace unspill {

enum class Purpose {
  /// The answers hold for every caller, and for every value of the build's options.
  Proof,
  /// They hold for the callers in the tree, and for options that are constants.
  Estimate,
};

/// Whether another build could give the variable, or its elements, another type.
bool hasGenericType(const Unit &unit, const clang::DeclaratorDecl *variable);
bool hasGenericType(const Unit &unit, const clang::Expr *expr);

/// Whether another build could give the variable another size: by its type or by a bound.
bool hasGenericSize(const Unit &unit, const clang::VarDecl *variable);

/// The same for the size of its elements.
bool hasGenericElements(const Unit &unit, const clang::DeclaratorDecl *variable);
/// Whether a typedef, a member or an attribute makes the size of the type depend on the build.
bool hasGenericLayout(const Unit &unit, clang::QualType type);

/// The same for what a pointer leads to, as it is written.
bool hasGenericPointee(const Unit &unit, clang::TypeLoc pointer);

/// An option in `root` that could be any expression in another build, or null.
const clang::Expr *findUnknownOption(const Unit &unit, const clang::Stmt *root);

/// An option in `root` that another build could give another integer type, such as 8u for 8.
const clang::Expr *findUntypedOption(const Unit &unit, const clang::Stmt *root);

} // namespace unspill
