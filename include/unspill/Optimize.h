// The library's entry point: a program and settings in, findings and edits out.
#pragma once

#include "unspill/Finding.h"
#include "unspill/Program.h"
#include "unspill/Settings.h"

#include <span>

namespace unspill {

class Rules;

struct Result {
  /// In source order.
  std::vector<Finding> findings;
  /// Parse errors, and settings that contradict the source.
  std::vector<Message> errors;
  /// The kernels that the editable pieces define.
  std::vector<std::string> kernels;
};

/// Applies the rules until none finds more to do. Reads included files and writes nothing.
/// May be called from several threads at once.
Result optimize(const Program &program, const SettingsFor &settingsFor);
/// The same, where each function has the settings of the file that it is in.
Result optimize(const Program &program, const Rules &rules);

/// Returns `bytes`, the contents of the file `path`, with the findings' edits to it applied.
std::string applyEdits(std::string_view bytes, std::string_view path,
                       std::span<const Finding> findings);

struct RuleDescription {
  std::string_view name;
  std::string_view summary;
};

std::span<const RuleDescription> builtinRules();

} // namespace unspill
