// The options of one build, as clBuildProgram takes them, sorted by what they mean to the parser.
#pragma once

#include "unspill/Program.h"

#include <map>

namespace unspill {

struct HostOptions {
  explicit HostOptions(const BuildOptions &options);

  struct Definition {
    enum Kind { Define, Undefine, Include, IncludeMacros };
    Kind kind;
    /// "NAME", "NAME=VALUE" or a path.
    std::string text;
  };
  std::vector<Definition> definitions;
  std::vector<std::string> includeDirectories;
  /// As in -cl-std=CL1.2, times 100; 0 if the host leaves it to the driver.
  unsigned version = 0;
  /// The other options that change what the source means, as Clang spells them.
  std::vector<std::string> language;
  /// The options that ask for more warnings.
  std::vector<std::string> warnings;
  /// What a driver would reject.
  std::vector<std::string> errors;

  /// The definitions and forced includes, as directives.
  std::string directives() const;
  /// The absolute path of a forced include, which is looked for in `directory`, where the compiler
  /// runs, and then as any other.
  std::string findInclude(const std::string &name, const std::string &directory = {}) const;
  /// The text that each macro is given.
  std::map<std::string, std::string> macros() const;
};

/// Clang's options for `version`, with the errors off that drivers do not give.
std::vector<std::string> dialectArguments(unsigned version);

} // namespace unspill
