// Whether code can change what a load from a buffer reads.
//
// Pointer arguments may alias unless one is `restrict`. A race is undefined, so only the
// work-item's own stores and those that a barrier orders count.
#pragma once

#include "language/Language.h"
#include "source/parse/Unit.h"

namespace unspill {

/// A read of __global or __constant memory.
struct Load {
  /// An lvalue, or a call of vloadn.
  const clang::Expr *expr;
  /// The pointer that it goes through; null if it reads a program-scope variable.
  const clang::Expr *pointer;
  Space space;
};

/// The load that `node` makes, if any. Picking components reads the whole vector.
std::optional<Load> loadAt(const Unit &unit, const clang::Stmt *node);

/// The parameter that a pointer is derived from on every path; null if that is not known.
const clang::ParmVarDecl *bufferOf(const Unit &unit, const clang::Expr *pointer);

/// The first store, atomic or call in `region` that may write what `load` reads.
const clang::Expr *findStoreTo(const Unit &unit, const Load &load, const clang::Stmt *region);

/// Refuses unless `load` reads the same throughout `region`, a part of `kernel`.
Outcome checkUnchanged(const Unit &unit, const Load &load, const clang::Stmt *region,
                       const clang::FunctionDecl &kernel);

} // namespace unspill
