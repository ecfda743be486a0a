// Has the group copy __constant tables to __local memory, and read them there.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

struct TableCopy {
  llvm::ArrayRef<const clang::VarDecl *> tables;
  /// Whether a table may be given an alignment, so that it can be copied 16 bytes at a time.
  bool mayAlign;
  const llvm::StringSet<> &sharedHelpers;
};

/// Copies program-scope tables at the top of the kernel, or its own after the last one's
/// declaration.
Outcome copyTables(Edits &edits, const TableCopy &copy);

} // namespace unspill
