#include "unspill/Rules.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Path.h>

#include <filesystem>
#include <fnmatch.h>

namespace unspill {
namespace {

using Names = std::vector<std::string>;

Names namesOf(llvm::StringRef path) {
  llvm::SmallString<256> absolute(
      std::filesystem::absolute(path.empty() ? "." : path.str()).native());
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return {llvm::sys::path::begin(absolute), llvm::sys::path::end(absolute)};
}

/// Whether the pattern matches the path or one of the directories that lead to it.
bool matchesStart(std::span<const std::string> pattern, std::span<const std::string> path) {
  if (pattern.empty())
    return true;
  if (path.empty())
    return false;
  if (pattern.front() == "**")
    return matchesStart(pattern.subspan(1), path) || matchesStart(pattern, path.subspan(1));
  return fnmatch(pattern.front().c_str(), path.front().c_str(), 0) == 0 &&
         matchesStart(pattern.subspan(1), path.subspan(1));
}

} // namespace

bool matchesGlob(std::string_view pattern, const std::string &directory, const std::string &path) {
  if (pattern.empty() || path.empty())
    return false;
  Names base = namesOf(pattern.starts_with('/') ? "/" : directory);
  Names globs;
  llvm::StringRef trimmed = llvm::StringRef(pattern).rtrim('/');
  if (!trimmed.contains('/'))
    globs.emplace_back("**");
  for (llvm::StringRef name :
       llvm::make_range(llvm::sys::path::begin(trimmed), llvm::sys::path::end(trimmed)))
    if (name == ".." && globs.empty() && base.size() > 1)
      base.pop_back();
    else if (name != "." && name != "/" && (name != "**" || globs.empty() || globs.back() != "**"))
      globs.emplace_back(name);

  Names names = namesOf(path);
  return names.size() >= base.size() && std::equal(base.begin(), base.end(), names.begin()) &&
         matchesStart(globs, std::span(names).subspan(base.size()));
}

} // namespace unspill
