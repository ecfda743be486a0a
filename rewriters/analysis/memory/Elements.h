// Accesses that name an array and subscript it all the way down: `a[i][j]`.
#pragma once

#include "analysis/memory/Effects.h"

namespace unspill {

struct ElementAccess {
  const clang::VarDecl *array;
  const clang::Expr *element;
  /// Outermost first.
  llvm::SmallVector<const clang::Expr *, 2> indices;
  Access access;
};

/// Nothing if `use` is anything but such an access.
std::optional<ElementAccess> elementAccessOf(const Unit &unit, const clang::DeclRefExpr *use);
std::vector<ElementAccess> elementAccessesOf(const Unit &unit, const clang::VarDecl *array);

/// Outermost first; empty for a type that is not an array.
llvm::SmallVector<std::int64_t, 2> dimensionsOf(const clang::ASTContext &ast, clang::QualType type);
std::int64_t elementCountOf(const clang::ASTContext &ast, clang::QualType type);
std::int64_t bytesOf(const clang::ASTContext &ast, clang::QualType type);

/// The built-in that stores one result through `address`, as sincos does; null for any other use.
const clang::CallExpr *builtinStoringThrough(const Unit &unit, const clang::Expr *address);

/// Whether it is memcpy or memset.
bool isBulkOperation(const clang::CallExpr *call);
/// Whether it is a std::array.
bool isStandardArray(clang::QualType type);

bool isShuffle(const clang::CallExpr *call);
/// The scalars that the lanes of a vector of integers are computed from.
llvm::SmallVector<const clang::Expr *, 4> scalarsOf(const Unit &unit, const clang::Expr *vector);
/// The value of one lane in every build.
std::optional<std::int64_t> fixedLane(const Unit &unit, const clang::Expr *vector, unsigned lane);

/// The expressions that choose which element or lane of `variable` is used.
std::vector<const clang::Expr *> indicesOf(const Unit &unit, const clang::VarDecl *variable);

} // namespace unspill
