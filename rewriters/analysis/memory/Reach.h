// Where one mention of an array, or of a pointer into one, leads. Whatever is not listed here is an
// escape.
#pragma once

#include "analysis/memory/Uses.h"

#include <llvm/ADT/SetVector.h>

namespace unspill {

struct Reach {
  enum Kind {
    Read,
    Write,
    /// Only its size is taken.
    Size,
    /// A pointer into it, or a copy of it, is an argument of a function that has a body.
    Pass,
    /// A pointer variable of the same function is set to it, moved or compared.
    Pointer,
    Escape,
  };
  Kind kind = Escape;
  const clang::Expr *name;
  /// The lvalue that is read or written, or the call, or else the last expression that it reaches.
  const clang::Expr *whole = nullptr;
  /// All that has a say in which element it is.
  llvm::SmallVector<const clang::Expr *, 2> indices;
  /// For Pass; null if it is the object of a method, or is captured by a lambda.
  const clang::ParmVarDecl *parameter = nullptr;

  /// Whether the way there has no cast, no ?: and no address of the whole.
  bool isStraight = true;
};

/// `name` is the name of a variable, or `this`.
Reach reachOf(const Unit &unit, const clang::Expr *name);

/// The pointers of one function that may lead into a variable.
class Aliases {
public:
  /// `variable` holds the storage or, if it is a pointer, leads to it.
  Aliases(const Unit &unit, const clang::VarDecl *variable);

  /// Whether `pointer` may lead into the storage.
  bool leadsInto(const clang::Expr *pointer) const;
  /// Whether `lvalue` may be a part of the storage.
  bool liesIn(const clang::Expr *lvalue) const;

  /// The references that are bound to the storage, or to a part of it.
  llvm::SmallSetVector<const clang::VarDecl *, 2> references;
  /// The pointer variables, in the order in which they were found.
  llvm::SmallSetVector<const clang::VarDecl *, 4> pointers;

private:
  const clang::VarDecl *storage;
};

} // namespace unspill
