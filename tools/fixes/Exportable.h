// Whether clang-tidy and clang-apply-replacements would write a fix as it is.
#pragma once

#include "unspill/Finding.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace unspill {

/// Returns why they would write other bytes than `unspill fix`, or an empty string. `bytesOf` gives
/// the contents of a file that the finding edits.
std::string obstacleToExport(const Finding &finding,
                             llvm::function_ref<llvm::StringRef(const std::string &path)> bytesOf);

} // namespace unspill
