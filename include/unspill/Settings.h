// The settings in force for one kernel, after presets, rules files and options are combined.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace unspill {

enum class Form { Auto, Scalars, Compact };
enum class Home { Auto, Registers, Local, Split, Private };

/// Work-items per group in each dimension; dimensions that are left out are 1.
using GroupSize = std::optional<std::array<unsigned, 3>>;
/// A count that a rules file may not set to 0.
using PositiveCount = unsigned;
using OptionalCount = std::optional<unsigned>;
using RuleNames = std::vector<std::string>;

struct CustomRule;

struct Settings {
#define UNSPILL_SETTING(Type, member, key, meaning) Type member{};
#include "unspill/Settings.def"
#undef UNSPILL_SETTING
  /// From the `custom-rules` sections; null if there are none.
  std::shared_ptr<const std::vector<CustomRule>> customRules;
};

/// Gives the settings for a kernel or helper by its name.
using SettingsFor = std::function<Settings(std::string_view function)>;

} // namespace unspill
