// What running a piece of code can do. A construct or a call that is not known can do anything.
#pragma once

#include "analysis/memory/Uses.h"
#include "analysis/values/Types.h"

namespace unspill {

struct Effects {
  /// It changes something, or makes a read that must not be repeated or dropped.
  bool writes = false;
  /// After it, stores from outside the group may show.
  bool ordersMemory = false;
  /// The whole group must get there together.
  bool synchronizes = false;

  Effects &operator|=(const Effects &other);
  bool operator==(const Effects &) const = default;
};

/// With those of the functions that it calls. `node` may be null.
Effects effectsOf(const Unit &unit, const clang::Stmt *node);

/// Whether `node` changes nothing. It may read memory.
inline bool isPure(const Unit &unit, const clang::Stmt *node) {
  return !effectsOf(unit, node).writes;
}

inline bool synchronizes(const Unit &unit, const clang::Stmt *node) {
  return effectsOf(unit, node).synchronizes;
}

/// Whether `expr` reads anything but plain variables and constants.
bool readsMemory(const Unit &unit, const clang::Expr *expr, Purpose purpose = Purpose::Proof);

/// Whether `expr` is pure and has one value throughout `region`.
bool isInvariant(const Unit &unit, const clang::Expr *expr, const clang::Stmt *region,
                 Purpose purpose = Purpose::Proof);

/// The variables that `region` assigns to by name, wholly or in part.
llvm::DenseSet<const clang::VarDecl *> variablesWrittenIn(const clang::Stmt *region);

} // namespace unspill
