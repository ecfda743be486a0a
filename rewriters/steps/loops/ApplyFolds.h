// Writes what a simulation found to be constant into the text.
#pragma once

#include "analysis/loops/Simulation.h"
#include "source/edit/Edits.h"

namespace unspill {

/// Edits the instance's own expressions. Returns the stores that must then follow its statement.
Text applyFolds(Edits &edits, const Instance &instance, llvm::ArrayRef<Definition> definitions);

/// The statements that make those of the fold's stores that are needed.
Text storesOf(const Unit &unit, const Fold &fold, llvm::ArrayRef<Definition> definitions);

} // namespace unspill
