// What a run leaves behind once its jobs are done: the summary, and the formats for other tools.
#pragma once

#include "Batch.h"

#include <llvm/Support/JSON.h>

namespace unspill::cli {

/// Whether the fixable findings have been written.
enum class Fixes { Proposed, Applied };

/// Writes what the options ask for and the summary, and returns `Failure` if anything failed.
ExitStatus finishBatch(Batch &batch, const Options &options, Fixes fixes);

llvm::json::Value jsonReport(const Batch &batch, Fixes fixes);
llvm::json::Value sarifReport(Batch &batch);
/// The YAML of clang-tidy's --export-fixes.
std::string exportedFixes(Batch &batch);

/// Replaces bytes that are not UTF-8, which JSON and YAML cannot hold.
inline std::string asUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

} // namespace unspill::cli
