// The `custom-rules` section of a rules file.
#pragma once

#include "rules/custom/CustomRule.h"
#include "unspill/RulesValue.h"

namespace unspill {

/// Adds the rules of `section` to `rules`, each in the place of any that has its name.
/// Throws RulesError for a bad matcher or an unbound name.
void readCustomRules(const RulesValue &section, std::vector<CustomRule> &rules);

} // namespace unspill
