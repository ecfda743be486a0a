// Read-only tables, and how they are used, by name and through the parameters of helpers.
#pragma once

#include "analysis/memory/Reach.h"
#include "source/parse/Unit.h"

namespace unspill {

/// Like reachOf, but a use that could not be redirected to another memory is an escape: a write, a
/// cast, or a call of a helper that does either or that cannot be rewritten.
Reach tableUseOf(const Unit &unit, const clang::DeclRefExpr *name);

/// Whether a use would be better served by a copy in __local memory: it is no constant to the
/// compiler, no part of such a copy, and no comment suppresses it.
bool wantsLocalCopy(const Unit &unit, const Reach &use);

/// The helper that `call` calls, if a variant of it can be written for this call.
const clang::FunctionDecl *rewritableHelper(const Unit &unit, const clang::CallExpr *call);

/// A private array with a constant initialiser that nothing writes or lets escape.
bool isReadOnlyTable(const Unit &unit, const clang::VarDecl *variable);
/// An array that the program defines in __constant memory.
bool isConstantTable(const clang::VarDecl *variable);

std::uint64_t bytesOf(const clang::VarDecl *variable);

} // namespace unspill
