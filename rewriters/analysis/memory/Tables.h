// Read-only tables, and how they are used, by name and through the parameters of helpers.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// One mention of an array, or of a pointer parameter that stands for it.
struct TableUse {
  enum Kind {
    Read,
    /// Given to a helper that only reads it and that can be rewritten.
    Pass,
    Size,
    Other,
  };
  Kind kind = Other;
  const clang::DeclRefExpr *name;
  /// The lvalue or the call of vloadn that reads it, or the call that it is passed to.
  const clang::Expr *whole = nullptr;
  /// What picks the element.
  llvm::SmallVector<const clang::Expr *, 2> indices;
  const clang::ParmVarDecl *parameter = nullptr;
};

TableUse classifyTableUse(const Unit &unit, const clang::DeclRefExpr *name);

/// Whether a use would be better served by a copy in __local memory: it is no constant to the
/// compiler, no part of such a copy, and no comment suppresses it.
bool wantsLocalCopy(const Unit &unit, const TableUse &use);

/// The helper that `call` calls, if a variant of it can be written for this call.
const clang::FunctionDecl *rewritableHelper(const Unit &unit, const clang::CallExpr *call);

/// A private array with a constant initialiser that no build writes or lets escape.
bool isReadOnlyTable(const Unit &unit, const clang::VarDecl *variable);
/// An array that the program defines in __constant memory.
bool isConstantTable(const clang::VarDecl *variable);

std::uint64_t bytesOf(const clang::VarDecl *variable);

} // namespace unspill
