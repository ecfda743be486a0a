// The rules, in the rounds in which they get their turn at a function.
#pragma once

#include "rules/Rule.h"

namespace unspill {

/// The rules of one round compete for the function's budget. A round is held only if those before
/// it have nothing left to do.
llvm::ArrayRef<std::vector<Rule>> rounds();

} // namespace unspill
