// Where lvalues and pointers lead, as far as their own syntax says.
#pragma once

#include "language/Language.h"

#include <clang/AST/Expr.h>

namespace unspill {

/// What an lvalue is a part of: a variable itself, or whatever a pointer points into.
struct Root {
  const clang::VarDecl *variable = nullptr;
  /// The pointer, without offsets and casts, if `variable` is null. Null for a literal.
  const clang::Expr *pointer = nullptr;
};

/// What a subscript, member or vector component picks from, be it a pointer; null for the rest.
const clang::Expr *baseOf(const clang::Expr *lvalue);
Root rootOfLValue(const clang::Expr *lvalue);
Root rootOfPointer(const clang::Expr *pointer);

/// Whether an object of this type may be in private memory, as a generic one may.
bool mayBePrivate(const Unit &unit, clang::QualType object);
/// Whether a value of this type is, or has in it, a pointer that may lead to private memory.
bool holdsPrivatePointer(const Unit &unit, clang::QualType type);

/// Whether `statement` is an assignment to __local memory.
bool storesToLocal(const Unit &unit, const clang::Stmt *statement);

} // namespace unspill
