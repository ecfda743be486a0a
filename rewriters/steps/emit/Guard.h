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

/// Guards the statements from `first` to `last` of one block, and as many more as use what they
/// declare. `condition` must be uniform. Declarations that a branch cannot hold move above it.
Outcome guardStatements(Edits &edits, const clang::Stmt *first, const clang::Stmt *last,
                        const Expression &condition);

/// Guards the least code that holds the variables' declarations and all their uses.
Outcome guardVariables(Edits &edits, llvm::ArrayRef<const clang::VarDecl *> variables,
                       const Expression &condition);

/// The innermost new guard in whose fast arm the variable is declared, or null.
const clang::IfStmt *guardAround(const Unit &unit, const clang::VarDecl *variable);

} // namespace unspill
