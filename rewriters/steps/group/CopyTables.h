// Has the group copy __constant tables to __local memory, and read them there.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// Copies program-scope tables at the top of the kernel, or its own after the last one's
/// declaration. `mayAlign` lets it align a table, so that it can be copied 16 bytes at a time.
Outcome copyTables(Edits &edits, llvm::ArrayRef<const clang::VarDecl *> tables, bool mayAlign);

} // namespace unspill
