// Moves a read-only private table to __constant memory.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// The table must have a declaration of its own. It stays where it is if `inPlace`, which only a
/// kernel's outermost block allows, and otherwise goes above the function under a longer name.
Outcome moveToConstant(Edits &edits, const clang::VarDecl *table, bool inPlace);

} // namespace unspill
