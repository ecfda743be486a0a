// The check after every step, which trusts none of them.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// Refuses unless `after`, a parse of `edited`, keeps the meaning of all that it took from
/// `before`:
///
/// - a name that was kept, copied or moved names the same declaration, and a new one names only a
///   built-in or one of `ownNames`;
/// - a macro expands to the same, and a line number that can reach a result is the same;
/// - an operator has the same types and floating-point state, and a sizeof the same value;
/// - no directive but a conditional or a loop hint is lost, repeated or reordered;
/// - no object dies while a pointer that could lead to it is still in use.
Outcome checkSameMeaning(const Unit &before, const Unit &after, const Text &edited,
                         const llvm::StringSet<> &ownNames);

/// Only the parts of that check that are about directives and line numbers.
Outcome checkSameLayout(const Unit &before, const Unit &after, const Text &edited);

} // namespace unspill
