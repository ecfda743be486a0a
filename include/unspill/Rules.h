// Rules files: presets, .unspill.yaml and options, layered into the settings for each kernel.
// Everything here reports a mistake by throwing RulesError.
#pragma once

#include "unspill/Program.h"
#include "unspill/RulesValue.h"
#include "unspill/Settings.h"

#include <map>
#include <memory>

namespace unspill {

/// The files that have a say about an input, from the lowest layer up. Empty where there is none.
struct RulesFiles {
  /// .unspill/rules.yaml, from `unspill record`.
  std::string recording;
  /// .unspill.yaml
  std::string user;
  /// .unspill.tuned.yaml, from `unspill tune`.
  std::string tuned;

  auto operator<=>(const RulesFiles &) const = default;
};

/// Layers of settings, of which the last that applies wins. Cheap to copy, and safe to read from
/// several threads.
class Rules {
public:
  /// `target`, if given, replaces the preset that the file extends.
  static Rules load(const std::string &path, std::string_view target = {});
  static Rules load(const RulesFiles &files, std::string_view target = {});
  /// Reads `yaml` as if it were the file `path`.
  static Rules parse(std::string_view yaml, const std::string &path = "<rules>",
                     std::string_view target = {});
  static Rules preset(std::string_view name);

  /// Layers `document`, which has the form of a rules file without `extends`, over all else.
  void add(const RulesValue &document);
  /// Layers `document` over the preset, and under everything that the user wrote.
  void addDefaults(const RulesValue &document);

  /// With the language's own preset in the place of the default one, unless a preset was named.
  Rules forLanguage(SourceLanguage language) const;

  /// An empty `function` gives the settings of the file as a whole.
  Settings settings(const std::string &path = {}, std::string_view function = {}) const;
  SettingsFor settingsFor(const std::string &path) const;
  bool excludes(const std::string &path) const;

  /// The values of a top-level key that is listed in Sections.def, from the lowest layer up.
  /// They live as long as these rules or a copy of them.
  std::vector<const RulesValue *> sections(std::string_view key) const;
  /// The built-in rules, then the user's own.
  std::vector<std::string_view> ruleNames() const;

  /// The rules file that was loaded; empty for a preset.
  const std::string &path() const { return file; }
  /// The preset at the bottom.
  const std::string &target() const { return presetName; }

private:
  struct Layer;
  using Layers = std::vector<std::shared_ptr<const Layer>>;

  void extend(const RulesValue &document, std::string_view target, unsigned depth);
  void setPreset(std::string_view name);
  void insert(std::size_t position, const RulesValue &document);

  Layers layers;
  std::shared_ptr<const std::vector<CustomRule>> customRules;
  std::size_t presetLayers = 0;
  std::string file;
  std::string presetName;
  bool isPresetNamed = false;
};

/// The default settings with `yaml` on top, for example `settingsFromYaml("force: true")`.
Settings settingsFromYaml(std::string_view yaml);

/// Returns the nearest file called `name` in or above `path`, or an empty string.
std::string findRulesFile(const std::string &path, std::string_view name = ".unspill.yaml");
/// Finds the nearest of each. A recording may also be in the current directory.
RulesFiles findRulesFiles(const std::string &path);

/// The text of each built-in preset, by name.
const std::map<std::string_view, std::string_view> &builtinPresets();

/// Matches as .gitignore does: `*` stays within a name and `**` spans directories, a pattern with
/// no slash matches at any depth, and a directory stands for all that is in it. Only paths within
/// `directory` can match, unless the pattern leaves it with `..` or is absolute.
bool matchesGlob(std::string_view pattern, const std::string &directory, const std::string &path);

} // namespace unspill
