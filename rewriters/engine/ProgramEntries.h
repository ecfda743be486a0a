// The `programs` section of a rules file.
#pragma once

#include "unspill/Program.h"
#include "unspill/Rules.h"

namespace unspill {

/// One of the strings that the host puts together.
struct Source {
  /// Empty for text that is written in the rules file.
  std::string path;
  /// Which raw string of the file, from 1; 0 for all that the file holds.
  unsigned string = 0;
  /// The host makes it up, and could make up something else.
  bool isGenerated = false;
  /// Where the rules file names it; null for an input.
  const RulesValue *value = nullptr;
};

struct ProgramEntry {
  /// Either each matching file is a program, after `prefix`, or `sources` are one.
  std::vector<std::string> globs;
  std::vector<Source> prefix, sources;
  /// What the globs are relative to.
  std::string directory;
  BuildOptions options;
  std::vector<BuildOptions> builds;
  bool dropsIncludes = false;
  decltype(Program::workGroupSizes) workGroupSizes;

  bool matches(const std::string &path) const;
  /// Whether a glob without wildcards matches.
  bool names(const std::string &path) const;
};

/// They refer to `rules`.
std::vector<ProgramEntry> readProgramEntries(const Rules &rules);

/// Resolves the paths in -I and -include against `directory`.
BuildOptions withPathsFrom(const std::string &directory, BuildOptions options);

} // namespace unspill
