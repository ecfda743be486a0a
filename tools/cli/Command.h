// A command of the tool, as data. Parsing, --help, the man page and shell completion all read it.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace unspill::cli {

enum ExitStatus { Success = 0, Found = 1, Failure = 2 };

struct Option {
  /// "--jobs"
  std::string name;
  /// What help calls the value, such as "N". FILE and DIR are completed as paths. Empty for a flag.
  std::string value;
  std::string help;
  /// Called once for each use, with an empty string for a flag. May throw.
  std::function<void(const std::string &)> set;
  /// "-j"
  std::string shortName;
  /// Offered by shell completion.
  std::vector<std::string> choices;
};

struct Arguments {
  std::vector<std::string> operands;
  /// What follows "--".
  std::vector<std::string> trailing;
};

struct Command {
  std::string name;
  /// "PATH... [-- BUILD OPTIONS]"
  std::string operands;
  std::string summary;
  /// Whole command lines.
  std::vector<std::string> examples;
  std::vector<Option> options;
  /// Returns the exit status. An exception is printed as an error and gives `Failure`.
  std::function<int(const Arguments &)> run;
  /// Offered by shell completion in place of paths.
  std::vector<std::string> operandChoices;
};

inline constexpr const char *toolSummary =
    "Rewrites OpenCL, CUDA and HIP so that a kernel's data lives where the GPU reads it fastest";
inline constexpr const char *exitStatusHelp =
    "0 done, or nothing found; 1 check found something to fix, or verify a difference; 2 an error, "
    "after every other file has been processed.";

/// Parses `words`, which lack the program's name, and runs the command that they name.
int runCommandLine(std::span<const Command> commands, std::vector<std::string> words);

} // namespace unspill::cli
