// What the launches that are written in the source say of a kernel's groups.
#pragma once

#include "source/parse/Unit.h"

#include "unspill/Settings.h"

namespace unspill {

/// Adds to `settings` what they do not state already. A size is a fact, and so a limit, only where
/// every launch is known. Otherwise it is an observation.
void learnFromLaunches(const Unit &unit, const clang::FunctionDecl &function, Settings &settings);

} // namespace unspill
