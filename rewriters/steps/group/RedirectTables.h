// Makes a function, and the helpers under it, read tables from another address space.
//
// A static helper that nothing else calls is changed where it stands. Any other keeps its
// signature and gets a variant.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

struct Redirection {
  const clang::VarDecl *table;
  /// What the function calls the table from now on. Helpers that name a program-scope table get a
  /// parameter of this name.
  std::string name;
};

/// The helpers under `function` that other code calls too. Ask before a transaction's first step.
llvm::StringSet<> helpersSharedWithOthers(const Unit &unit, const clang::FunctionDecl &function);

/// `space` is "local" for copies, which only the uses that want one read, or else "constant".
void redirectTables(Edits &edits, llvm::ArrayRef<Redirection> tables, llvm::StringRef space,
                    const llvm::StringSet<> &sharedHelpers);

/// Puts the type that `specifiers` spell in `space`, read-only, dropping the address space that
/// they name.
void setAddressSpace(Edits &edits, Range specifiers, llvm::StringRef space);

/// "[8][256]" for the dimensions of an array from number `first` on.
Text dimensionsOf(const clang::VarDecl *array, unsigned first = 0);

} // namespace unspill
