// Clears away what other steps leave behind: counters that nothing reads, and blocks around
// nothing.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// The names of the function's variables that nothing uses. Take them before the other steps.
llvm::StringSet<> unusedVariablesOf(const Unit &unit, const clang::FunctionDecl &function);

/// Removes unused scalars and vectors, except those named in `kept`, and the braces of new blocks
/// that declare nothing.
Outcome tidy(Edits &edits, const llvm::StringSet<> &kept);

} // namespace unspill
