// Runs a helper on constant arguments, as a compiler's inlining and unrolling would.
#pragma once

#include "analysis/values/Constants.h"

namespace unspill {

/// Succeeds only for a helper that works on its own integer variables alone, and ends soon.
/// `pin` is as in Environment.
Integer interpret(const Unit &unit, const clang::CallExpr *call,
                  llvm::ArrayRef<llvm::APSInt> arguments, decltype(Environment::pin) pin);

} // namespace unspill
