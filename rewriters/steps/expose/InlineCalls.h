// Puts a helper's body where it is called. The helper stays, for its other callers.
//
//   x = 2 * first(a, n + 1);   =>   int first_result;
//                                   {
//                                     const int *v = a;
//                                     int count = n + 1;
//                                     ... first_result = ...;
//                                   }
//                                   x = 2 * first_result;
#pragma once

#include "analysis/memory/Footprint.h"
#include "source/edit/Edits.h"

namespace unspill {

/// One round of inlining the function's calls that `wanted` accepts: at most one call in each
/// statement, or else a step towards that, such as turning a `?:` into an `if`. Use it with
/// Transaction::repeat.
Outcome inlineCalls(Edits &edits, llvm::function_ref<bool(const clang::CallExpr *)> wanted);

} // namespace unspill
