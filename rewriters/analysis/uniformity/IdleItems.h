// Work-items that skip a loop because they lie outside the data:
//
//   if (gid >= n)              if (gid < n) {
//     return;          or        ...
//   ...                          for (...)
//   for (...)                  }
#pragma once

#include "analysis/uniformity/Uniformity.h"

namespace unspill {

struct IdleItems {
  /// What lies between the first test and the loop, in order.
  struct Part {
    enum Kind {
      /// `if (idle) return;`
      Exit,
      /// The header of the `if` around the loop.
      Entry,
      Declaration,
      Work,
    };
    Kind kind;
    const clang::Stmt *statement;
  };
  std::vector<Part> parts;
  /// Variables whose initialisers idle work-items must not evaluate.
  llvm::DenseSet<const clang::VarDecl *> deferred;
  /// Those, and the others that idle work-items have no valid value for at the loop.
  llvm::DenseSet<const clang::VarDecl *> stale;
  /// The `if` around the loop, if any.
  const clang::IfStmt *branch = nullptr;
  /// Whether idle work-items have nothing to do after the loop.
  bool areDone = true;
  /// Whether any code follows the loop or its `if` in the kernel.
  bool isFollowed = false;
};

/// Describes how idle work-items can be brought to `loop`, a statement of `kernel`, or refuses.
Outcome findIdleItems(const Unit &unit, const clang::FunctionDecl &kernel,
                      const Uniformity &uniformity, const clang::Stmt *loop, IdleItems &idle);

/// Refuses if `statement` lies on one of two ways through the kernel that do not meet right after
/// it. A way that only returns does not count.
Outcome checkNoWayRound(const Unit &unit, const clang::FunctionDecl &kernel,
                        const clang::Stmt *statement);

} // namespace unspill
