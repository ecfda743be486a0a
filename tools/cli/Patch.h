#pragma once

#include <llvm/Support/raw_ostream.h>

namespace unspill::cli {

/// Prints a unified diff of the file `path` that `git apply` and `patch -p1` take.
void printPatch(llvm::raw_ostream &stream, llvm::StringRef path, llvm::StringRef before,
                llvm::StringRef after);

} // namespace unspill::cli
