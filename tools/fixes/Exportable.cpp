#include "fixes/Exportable.h"

#include <clang/Format/Format.h>
#include <llvm/Support/JSON.h>

#include <map>

namespace unspill {
namespace {

namespace tooling = clang::tooling;

/// Both tools tidy the statements that a fix touches as if they were C++. That deletes a comma
/// beside a parenthesis or another comma, and with it an empty macro argument.
bool survivesCleanUp(llvm::StringRef bytes, const tooling::Replacements &replacements) {
  const std::optional<tooling::Replacements> tidied = llvm::expectedToOptional(
      clang::format::cleanupAroundReplacements(bytes, replacements, clang::format::getLLVMStyle()));
  const auto applied = [&](const tooling::Replacements &edits) {
    return llvm::expectedToOptional(tooling::applyAllReplacements(bytes, edits));
  };
  return tidied && applied(*tidied) == applied(replacements);
}

} // namespace

std::string obstacleToExport(const Finding &finding,
                             llvm::function_ref<llvm::StringRef(const std::string &path)> bytesOf) {
  std::map<std::string, tooling::Replacements> files;
  for (const Edit &edit : finding.edits) {
    // Fixes pass through YAML, which cuts them at the first such byte.
    if (!llvm::json::isUTF8(edit.text) || !llvm::json::isUTF8(edit.path))
      return "it holds bytes that are not UTF-8, which YAML cannot carry";
    if (llvm::Error error = files[edit.path].add(
            {edit.path, unsigned(edit.offset), unsigned(edit.length), edit.text})) {
      llvm::consumeError(std::move(error));
      return "its edits cannot be applied in any order";
    }
  }
  for (const auto &[path, replacements] : files)
    if (!survivesCleanUp(bytesOf(path), replacements))
      return "Clang's tools would delete the comma of an empty macro argument beside it";
  return {};
}

} // namespace unspill
