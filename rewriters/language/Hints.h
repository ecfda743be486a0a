// Says which build option could be missing where a parse fails.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// The name that the error says is not declared, or nothing.
llvm::StringRef undeclaredName(const Parse::Error &error);

/// Adds to the errors that a missing build option could explain how to give that option.
void addHints(Parse &parse);

} // namespace unspill
