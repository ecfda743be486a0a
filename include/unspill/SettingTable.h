// Settings.def as data, for whatever reads, prints or documents settings by name.
#pragma once

#include "unspill/RulesValue.h"

namespace unspill {

enum class SettingKind {
  Flag,
  Count,
  PositiveCount,
  OptionalCount,
  Number,
  Choice,
  GroupSize,
  RuleNames
};

struct SettingDescription {
  std::string_view key;
  std::string_view meaning;
  SettingKind kind;
  std::span<const std::string_view> choices;
  /// Throws RulesError for a value of the wrong type.
  void (*read)(const RulesValue &value, Settings &settings);
  /// Gives the value as a rules file spells it.
  std::string (*print)(const Settings &settings);
};

/// In the order of Settings.def.
std::span<const SettingDescription> settingTable();
const SettingDescription *findSetting(std::string_view key);

} // namespace unspill
