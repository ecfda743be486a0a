// A rewrite must not add a warning, since the host may build with -Werror.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// Refuses if Clang gives `after` a kind of warning that `before` lacks.
Outcome checkNoNewWarning(const Unit &before, const Unit &after);

/// Drivers that are built on an older Clang warn of any constant after && or ||.
Outcome checkNoNewConstantOperand(const Unit &before, const Unit &after);

/// Refuses if a step has put a number beside an option, in the author's arithmetic. The result is a
/// constant, of which a compiler may warn for another value. `edited` has the step's marks. This
/// refuses much that would build, so it is for hosts that do pass -Werror.
Outcome checkNoNewConstantWithOption(const Unit &after, const Text &edited);

/// nvcc warns of a function or a constant that no other file can use and this one does not.
Outcome checkNothingLeftUnused(const Unit &before, const Unit &after);

} // namespace unspill
