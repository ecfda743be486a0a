#include "device/TunedRules.h"

#include "Terminal.h"
#include "WriteFiles.h"
#include "device/Build.h"
#include "device/RecordedRules.h"

#include <filesystem>

namespace unspill::cli {
namespace {

namespace fs = std::filesystem;
using namespace device;

constexpr llvm::StringRef header =
    "# Written by 'unspill tune', and applied over .unspill.yaml. Commit it. Tune again after\n"
    "# changing a kernel or its launch sizes.\n"
    "overrides:\n";

/// One that is there, else beside the user's rules, else as near the top as `fix` will look.
fs::path placeFor(const std::string &input) {
  RulesFiles found = findRulesFiles(input);
  if (!found.tuned.empty())
    return found.tuned;
  fs::path directory = !found.user.empty() ? fs::path(found.user).parent_path()
                       : fs::path(shortPath(input)).is_relative() ? fs::path()
                                                                  : fs::path(input).parent_path();
  return directory / ".unspill.tuned.yaml";
}

/// `yaml` less the override for `kernel` in `input`. It is cut by lines, which keeps the comments.
std::string without(const std::string &yaml, const fs::path &path, const std::string &input,
                    const std::string &kernel) {
  RulesValue document = RulesValue::parse(yaml, path);
  if (document.entries().empty())
    return yaml + "\n" + header.str();
  if (document.entries().back().key != "overrides")
    document.fail("'overrides' must be the last key of this file");
  llvm::SmallVector<llvm::StringRef> lines;
  llvm::StringRef(yaml).rtrim().split(lines, yaml.find('\n') == std::string::npos ? '\r' : '\n');
  std::size_t end = lines.size();
  for (const RulesValue &item : llvm::reverse(document.entries().back().items())) {
    std::size_t begin = item.location.line - 1;
    if (begin >= end || !lines[begin].starts_with("  - "))
      item.fail("each override must start a line with '  - '");
    auto matches = [&](const std::string &glob) {
      return matchesGlob(glob, fs::absolute(path).parent_path(), input);
    };
    const RulesValue *files = item.find("files"), *kernels = item.find("kernels");
    if (files && kernels && kernels->asStrings().front() == kernel &&
        llvm::any_of(files->asStrings(), matches))
      lines.erase(lines.begin() + begin, lines.begin() + end);
    end = begin;
  }
  return llvm::join(lines, "\n") + "\n";
}

} // namespace

std::string saveTuned(const TunedKernel &kernel) {
  fs::path path = placeFor(kernel.files.front());
  if (kernel.settings.empty() && !fs::exists(path))
    return {};
  std::string yaml = fs::exists(path) ? without(contentsIn({}, path), path, kernel.files.front(),
                                                kernel.functions.front())
                                      : header.str();
  auto glob = [&](const std::string &file) {
    return yamlGlob(fs::absolute(file).lexically_normal().lexically_relative(
        fs::absolute(path).lexically_normal().parent_path()));
  };
  if (!kernel.settings.empty())
    yaml += llvm::formatv("  - files: [{0}]\n    kernels: [{1}] # {2}\n",
                          llvm::join(llvm::map_range(kernel.files, glob), ", "),
                          llvm::join(llvm::map_range(kernel.functions, yamlString), ", "),
                          printable(kernel.comment));
  for (const auto &[key, value] : kernel.settings)
    yaml += "    " + key + ": " + value + "\n";
  // A file that was reshaped by hand may not take the new lines, and is then left as it is.
  RulesValue::parse(yaml, path);
  writeOutput(path, yaml);
  return path;
}

} // namespace unspill::cli
