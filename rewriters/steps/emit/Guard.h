// Makes room for code that is right only under a condition.
//
//   float a[N];        if (N <= 32) {
//   ...           =>     float a[N]; ...        <- later steps rewrite this copy
//                      } else {
//                        float a[N]; ...        <- the original, which no rule matches again
//                      }
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

struct Condition {
  Expression test;
  /// Whether it is decided only when the kernel runs. No barrier may come under such a guard: it
  /// would be valid, but PoCL miscompiles it if the work-items then part.
  bool isRunTime = false;
};

/// Guards the statements from `first` to `last` of one block, and as many more as use what they
/// declare. `condition` must be uniform, and its names mean what they mean at the guard.
/// Declarations that a branch cannot hold move above it.
Outcome guardStatements(Edits &edits, const clang::Stmt *first, const clang::Stmt *last,
                        const Condition &condition);

/// Guards the least code that holds the variables' declarations and all their uses.
Outcome guardVariables(Edits &edits, llvm::ArrayRef<const clang::VarDecl *> variables,
                       const Condition &condition);

/// The innermost new guard in whose fast arm the variable is declared, or null.
const clang::IfStmt *guardAround(const Unit &unit, const clang::VarDecl *variable);

} // namespace unspill
