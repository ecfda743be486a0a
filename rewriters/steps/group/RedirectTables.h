// Makes a function, and the helpers under it, read tables from another address space.
#pragma once

#include "language/Language.h"
#include "source/edit/Edits.h"

namespace unspill {

struct Redirection {
  const clang::VarDecl *table;
  /// What the function calls the table from now on. Helpers that name a program-scope table get a
  /// parameter of this name.
  Text name;
};

/// Of a copy in local memory, only the uses that want one read it.
void redirectTables(Edits &edits, llvm::ArrayRef<Redirection> tables, Space space);

/// Puts the type that `specifiers` spell in `space`, read-only, dropping the address space that
/// they name.
void setAddressSpace(Edits &edits, Range specifiers, Space space);

/// "[8][256]" for the dimensions of an array from number `first` on.
Text dimensionsOf(const clang::VarDecl *array, unsigned first = 0);

} // namespace unspill
