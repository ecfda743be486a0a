// Which parts of a launch a kernel's conditions depend on.
#pragma once

#include "device/Branches.h"

#include <clang/AST/Expr.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace unspill::device {

/// It follows variables to their first values, and parameters to the arguments of calls. The answer
/// is a guess at what is worth trying; a run shows whether it was right.
class ControlFinder {
public:
  explicit ControlFinder(const clang::FunctionDecl *kernel);

  /// Adds to `controls`. Returns false if the value also depends on memory or on an id.
  bool add(const clang::Expr *value, Controls &controls) const;

private:
  using Seen = llvm::SmallPtrSet<const clang::Decl *, 8>;

  bool add(const clang::Stmt *code, Controls &controls, Seen &seen) const;
  bool addVariable(const clang::VarDecl *variable, Controls &controls, Seen &seen) const;

  const clang::FunctionDecl *kernel;
  std::map<const clang::VarDecl *, std::vector<const clang::Expr *>> arguments;
};

} // namespace unspill::device
