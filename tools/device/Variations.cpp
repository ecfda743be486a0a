#include "device/Variations.h"

#include "unspill/SettingTable.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace unspill::device {
namespace {

const std::string attributeRule = "work-group-size";

Variation with(Variation variation, const std::string &key, const std::string &value) {
  variation[key] = value;
  return variation;
}

Round trying(const std::string &key, const std::vector<std::string> &values) {
  return [=](const Variation &best) {
    std::vector<Variation> variations;
    variations.reserve(values.size());
    for (const std::string &value : values)
      variations.push_back(with(best, key, value));
    return variations;
  };
}

struct Space {
  Settings settings;
  /// The rules that the user allows.
  RuleNames rules;

  RuleNames rulesOf(const Variation &variation) const {
    return variation.contains("only") ? vary(settings, variation).only : rules;
  }

  Variation without(const Variation &variation, const std::string &rule) const {
    RuleNames rest = rulesOf(variation);
    std::erase(rest, rule);
    return with(variation, "only", "[" + (rest.empty() ? "none" : llvm::join(rest, ", ")) + "]");
  }

  /// Forcing lifts the register budget, which could make a launch fail that was not tried. It
  /// cannot if even the largest group has room for all registers, or if the attribute tells the
  /// compiler what must fit.
  bool isSafe(const Variation &variation) const {
    const GroupSize &size = settings.workGroupSize;
    std::uint64_t largest = size ? (*size)[0] * (*size)[1] * (*size)[2] : settings.maxWorkGroupSize;
    return !variation.contains("force") ||
           largest * settings.maxRegisters <= settings.registerFileWords ||
           (size && llvm::is_contained(rulesOf(variation), attributeRule));
  }

  std::vector<Variation> homes() const {
    std::vector<Variation> variations, forced = {{{"force", "true"}}};
    if (settings.workGroupSize)
      forced.insert(forced.begin(), without(forced.front(), attributeRule));
    for (const Variation &base : {Variation(), forced.front()}) {
      variations.push_back(base);
      for (const char *home : {"registers", "local", "split", "private"})
        if (settings.home == Home::Auto)
          variations.push_back(with(isSafe(base) ? base : forced.back(), "home", home));
    }
    variations.push_back(forced.back());
    return variations;
  }

  std::vector<Variation> ruleSets(const Variation &best) const {
    std::vector<Variation> variations;
    for (const std::string &rule : rulesOf(best))
      variations.push_back(without(best, rule));
    variations.push_back(with(best, "force", "true"));
    variations.back().erase("only");
    return variations;
  }
};

} // namespace

Settings vary(Settings settings, const Variation &variation) {
  for (const auto &[key, value] : variation)
    findSetting(key)->read(RulesValue::parse(key + ": " + value, "").require(key), settings);
  return settings;
}

Variation difference(const Settings &from, const Settings &to) {
  Variation variation;
  for (const SettingDescription &setting : settingTable())
    if (setting.print(from) != setting.print(to))
      variation[std::string(setting.key)] = setting.print(to);
  return variation;
}

std::string describe(const Variation &variation) {
  auto entry = [](const Variation::value_type &setting) {
    return setting.first + ": " + setting.second;
  };
  return variation.empty() ? "the settings as they are"
                           : llvm::join(llvm::map_range(variation, entry), ", ");
}

std::vector<Round> roundsFor(const Settings &settings, const Rules &rules) {
  Space space{settings, settings.only};
  if (space.rules.empty())
    for (std::string_view name : rules.ruleNames())
      space.rules.emplace_back(name);

  Round ruleSets = [space](const Variation &best) { return space.ruleSets(best); };
  std::vector<Round> rounds = {[](const Variation &) { return std::vector<Variation>(1); },
                               [space](const Variation &) { return space.homes(); }, ruleSets,
                               trying("block-size", {"1", "2", "4", "8", "16", "32"}),
                               trying("tile-bytes", {"1024", "2048", "4096", "8192", "16384"})};
  if (settings.form == Form::Auto)
    rounds.push_back(trying("form", {"scalars", "compact"}));
  rounds.push_back(ruleSets);
  for (Round &round : rounds)
    round = [space, unchecked = round](const Variation &best) {
      std::vector<Variation> variations = unchecked(best);
      std::erase_if(variations,
                    [&](const Variation &variation) { return !space.isSafe(variation); });
      return variations;
    };
  return rounds;
}

} // namespace unspill::device
