// The `custom-rules` section of a rules file.
#pragma once

#include "unspill/RulesValue.h"

namespace unspill {

/// Text in which `${name}` stands for a node that the matcher binds.
struct Template {
  /// One more than there are names, which go in between.
  std::vector<std::string> texts;
  std::vector<std::string> names;
};

struct CustomRule {
  std::string name;
  std::string matcher;
  /// The bound node to report and replace; empty for the node that matches.
  std::string target;
  Template message;
  std::optional<Template> replacement;
};

/// Adds the rules of `section` to `rules`, each in the place of any that has its name.
/// Throws RulesError for a bad matcher or an unbound name.
void readCustomRules(const RulesValue &section, std::vector<CustomRule> &rules);

} // namespace unspill
