// Follows a recording whose project has been moved or copied. Its files are named from the
// project's root, but build options may hold absolute paths.
#pragma once

#include "unspill/Program.h"

namespace unspill {

/// The file of a recording that names the project's root as it was. Early recordings lack it.
inline constexpr const char *recordedRootFile = "root";

struct Relocation {
  /// The project's root when it was recorded, and now.
  std::string from, to;

  /// Build options as a host passes them, with the paths that start in `from` starting in `to`.
  std::string apply(const std::string &options) const;
};

/// `folder` is a recording's .unspill. Throws RulesError if its rules cannot be read.
Relocation relocationOf(const std::string &folder);

/// The inverse of `splitBuildOptions`.
std::string joinBuildOptions(const BuildOptions &options);

} // namespace unspill
