// The settings that tuning tries. Every one of them keeps the promises of the defaults.
#pragma once

#include "unspill/Rules.h"

#include <functional>

namespace unspill::device {

/// Settings that differ from those in force, as a rules file spells them.
using Variation = std::map<std::string, std::string>;

inline const Variation noRules = {{"only", "[none]"}};

Settings vary(Settings settings, const Variation &variation);
/// The settings in which `to` differs from `from`.
Variation difference(const Settings &from, const Settings &to);
/// As in "home: local, block-size: 4".
std::string describe(const Variation &variation);

/// Gives the variations to try next, from the best so far. Of two that make the same code the
/// earlier is kept, so the plainer come first.
using Round = std::function<std::vector<Variation>(const Variation &best)>;

/// One round for each choice, those that matter most first. What the user has chosen stays.
std::vector<Round> roundsFor(const Settings &settings, const Rules &rules);

} // namespace unspill::device
