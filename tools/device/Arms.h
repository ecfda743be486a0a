// The ways that control can go in a function, as the syntax shows them.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include <vector>

namespace unspill::device {

struct Arm {
  /// The `if`, loop, `?:` or label.
  const clang::Stmt *fork;
  /// For a label, what its `switch` tests.
  const clang::Expr *condition;
  /// The value of the condition that leads here.
  bool side;
  std::vector<const clang::Stmt *> body;
  /// The conditions of the forks around it.
  std::vector<const clang::Expr *> around;
};

/// Visits outer forks first. The forks within an arm are passed over if `visit` returns false.
void forEachArm(const clang::Stmt *root, llvm::function_ref<bool(const Arm &)> visit);

} // namespace unspill::device
