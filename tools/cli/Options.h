// The options that several commands share.
#pragma once

#include "Command.h"
#include "Workers.h"
#include "unspill/Program.h"
#include "unspill/RulesValue.h"

namespace unspill::cli {

enum class Format { Text, Json, Sarif };

struct Options {
  std::vector<std::string> paths;
  BuildOptions buildOptions;

  std::string rulesFile;
  std::string target;
  /// Leave out what `unspill tune` has saved.
  bool untuned = false;
  /// The settings given on the command line, in the form of the `overrides` of a rules file.
  std::vector<RulesValue> overrides;

  std::vector<std::string> exclude;
  std::string stdinName = "<stdin>";
  std::string outputDir;
  WorkerLimits limits;

  Format format = Format::Text;
  std::string exportFixes;
  bool quiet = false;

  /// Takes PATH... [-- BUILD OPTIONS]. Throws if there is no path.
  void take(const Arguments &arguments);
  bool readsStdin() const { return paths.size() == 1 && paths.front() == "-"; }
};

// Each adds options that write to `options`, which must outlive the command.

/// --rules, --target, and the settings.
void addRulesOptions(Command &command, Options &options);
/// The above, and how inputs are chosen and processed.
void addBatchOptions(Command &command, Options &options);
void addFormatOption(Command &command, Options &options);
void addExportOption(Command &command, Options &options);

/// The text of an option as a value, so that it is read and rejected as it is in a rules file.
RulesValue optionValue(const std::string &name, const std::string &text);

} // namespace unspill::cli
