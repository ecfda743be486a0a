#include "unspill/Rules.h"

#include "engine/CustomRules.h"
#include "engine/Relocation.h"
#include "unspill/Optimize.h"
#include "unspill/SettingTable.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <fnmatch.h>

namespace unspill {
namespace {

namespace fs = std::filesystem;

constexpr unsigned maxExtendsDepth = 16;
constexpr std::string_view defaultPreset = "gpu";

/// Settings, and the files and kernels that they are for. An empty list stands for all.
struct Scope {
  std::vector<std::string> files;
  std::vector<std::string> kernels;
  std::vector<std::pair<const SettingDescription *, const RulesValue *>> values;

  void apply(std::string_view function, Settings &settings) const {
    auto matches = [name = std::string(function)](const std::string &pattern) {
      return !name.empty() && fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
    };
    if (kernels.empty() || llvm::any_of(kernels, matches))
      for (auto [setting, value] : values)
        setting->read(*value, settings);
  }
};

std::vector<std::string> readPatterns(const RulesValue *patterns) {
  if (patterns && patterns->items().empty())
    patterns->fail("'" + patterns->key + "' needs at least one name or pattern");
  return patterns ? patterns->asStrings() : std::vector<std::string>();
}

Scope readScope(const RulesValue &map, std::vector<std::string_view> otherKeys) {
  for (const SettingDescription &setting : settingTable())
    otherKeys.push_back(setting.key);
  map.allowKeys(otherKeys);
  Scope scope{readPatterns(map.find("files")), readPatterns(map.find("kernels"))};
  for (const RulesValue &value : map.entries())
    if (const SettingDescription *setting = findSetting(value.key))
      scope.values.emplace_back(setting, &value);
  // Read now, so that a wrong value is found even if no kernel uses it.
  Settings unused;
  for (auto [setting, value] : scope.values)
    setting->read(*value, unused);
  return scope;
}

RulesValue readDocument(const std::string &path, const Location &blame) {
  auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer)
    throw RulesError(
        {blame, "cannot read the rules file '" + path + "': " + buffer.getError().message()});
  return RulesValue::parse((*buffer)->getBuffer(), path);
}

RulesValue presetDocument(const RulesValue &name) {
  std::vector<std::string_view> names;
  llvm::append_range(names, llvm::make_first_range(builtinPresets()));
  return RulesValue::parse(builtinPresets().at(names[name.asChoice(names)]),
                           "<" + name.scalar + " preset>");
}

RulesValue targetNamed(std::string_view name) {
  return {.kind = RulesValue::Kind::Scalar, .scalar = std::string(name), .key = "target"};
}

bool namesFile(const RulesValue &base) {
  return base.asString().find_first_of("./") != std::string::npos;
}

void relocateBuilds(RulesValue &value, const Relocation &relocation) {
  if (value.key == "builds")
    value.scalar = relocation.apply(value.scalar);
  for (RulesValue &child : value.children)
    relocateBuilds(child, relocation);
}

/// True also of a link that leads nowhere, so that it is an error and not a file passed over.
bool isPresent(const fs::path &path) {
  std::error_code unreadable;
  return fs::exists(fs::symlink_status(path, unreadable));
}

} // namespace

/// One document. Its scopes point into it, so it stays where it is built.
struct Rules::Layer {
  explicit Layer(RulesValue source)
      : document(std::move(source)),
        directory((fs::current_path() / document.location.path).parent_path()) {
    scopes.push_back(readScope(document, {
                                             "extends",
                                             "exclude",
                                             "overrides",
#define UNSPILL_SECTION(key, meaning) key,
#include "unspill/Sections.def"
#undef UNSPILL_SECTION
                                         }));
    if (const RulesValue *patterns = document.find("exclude"))
      excluded = patterns->asStrings();
    if (const RulesValue *overrides = document.find("overrides"))
      for (const RulesValue &item : overrides->items())
        scopes.push_back(readScope(item, {"files", "kernels"}));
  }

  bool matches(const std::vector<std::string> &patterns, const std::string &path) const {
    return llvm::any_of(patterns, [&](const std::string &pattern) {
      return matchesGlob(pattern, directory, path);
    });
  }

  RulesValue document;
  std::string directory;
  std::vector<std::string> excluded;
  std::vector<Scope> scopes;
};

Rules Rules::load(const std::string &path, std::string_view target) {
  Rules rules;
  rules.file = path;
  rules.extend(readDocument(path, {}), target, 0);
  return rules;
}

Rules Rules::parse(std::string_view yaml, const std::string &path, std::string_view target) {
  Rules rules;
  rules.file = path;
  rules.extend(RulesValue::parse(yaml, path), target, 0);
  return rules;
}

Rules Rules::preset(std::string_view name) {
  RulesValue document = presetDocument(targetNamed(name.empty() ? defaultPreset : name));
  const RulesValue *base = document.find("extends");
  Rules rules = base ? preset(base->asString()) : Rules();
  rules.insert(rules.layers.size(), document);
  rules.presetLayers = rules.layers.size();
  rules.presetName = name.empty() ? defaultPreset : name;
  rules.isPresetNamed = !name.empty();
  return rules;
}

void Rules::setPreset(std::string_view name) {
  const Rules bottom = preset(name);
  layers.erase(layers.begin(), layers.begin() + presetLayers);
  layers.insert(layers.begin(), bottom.layers.begin(), bottom.layers.end());
  presetLayers = bottom.presetLayers;
  presetName = bottom.presetName;
  isPresetNamed = true;
}

Rules Rules::forLanguage(SourceLanguage language) const {
  Rules rules = *this;
  if (!isPresetNamed && language != SourceLanguage::OpenCL)
    rules.setPreset(language == SourceLanguage::Cuda ? "nvidia" : "amd");
  return rules;
}

void Rules::extend(const RulesValue &document, std::string_view target, unsigned depth) {
  if (const RulesValue *bases = document.find("extends"))
    for (const RulesValue &base : bases->items()) {
      if (!namesFile(base)) {
        presetDocument(base);
        // A preset always lies at the bottom, in the place of any that was named before.
        setPreset(target.empty() ? base.scalar : target);
      } else if (depth == maxExtendsDepth) {
        base.fail("'" + base.scalar + "' extends itself");
      } else {
        extend(readDocument(base.asPath(), base.location), target, depth + 1);
      }
    }
  if (layers.empty()) {
    std::string loaded = file;
    *this = preset(target);
    file = loaded;
  }
  insert(layers.size(), document);
}

void Rules::add(const RulesValue &document) { insert(layers.size(), document); }

void Rules::addDefaults(const RulesValue &document) { insert(presetLayers, document); }

void Rules::insert(std::size_t position, const RulesValue &document) {
  auto layer = std::make_shared<const Layer>(document);
  layers.insert(layers.begin() + position, layer);
  if (document.find("custom-rules")) {
    std::vector<CustomRule> all;
    for (const RulesValue *section : sections("custom-rules"))
      readCustomRules(*section, all);
    customRules = std::make_shared<const std::vector<CustomRule>>(std::move(all));
  }
  for (const Scope &scope : layer->scopes)
    for (auto [setting, value] : scope.values)
      if (setting->kind == SettingKind::RuleNames)
        for (const RulesValue &name : value->items())
          if (name.scalar != "none")
            name.asChoice(ruleNames());
}

Settings Rules::settings(const std::string &path, std::string_view function) const {
  return settingsFor(path)(function);
}

SettingsFor Rules::settingsFor(const std::string &path) const {
  std::vector<const Scope *> scopes;
  for (const auto &layer : layers)
    for (const Scope &scope : layer->scopes)
      if (scope.files.empty() || layer->matches(scope.files, path))
        scopes.push_back(&scope);
  return [scopes, owners = layers, custom = customRules](std::string_view function) {
    Settings settings{.customRules = custom};
    for (const Scope *scope : scopes)
      scope->apply(function, settings);
    return settings;
  };
}

bool Rules::excludes(const std::string &path) const {
  return llvm::any_of(layers,
                      [&](const auto &layer) { return layer->matches(layer->excluded, path); });
}

std::vector<const RulesValue *> Rules::sections(std::string_view key) const {
  std::vector<const RulesValue *> values;
  for (const auto &layer : layers)
    if (const RulesValue *value = layer->document.find(key))
      values.push_back(value);
  return values;
}

std::vector<std::string_view> Rules::ruleNames() const {
  std::vector<std::string_view> names;
  for (const RuleDescription &rule : builtinRules())
    names.push_back(rule.name);
  for (const RulesValue *section : sections("custom-rules"))
    for (const RulesValue &rule : section->items())
      names.emplace_back(rule.require("name").asString());
  return names;
}

RulesFiles findRulesFiles(const std::string &path) {
  constexpr std::string_view recording = ".unspill/rules.yaml";
  RulesFiles files{findRulesFile(path, recording), findRulesFile(path),
                   findRulesFile(path, ".unspill.tuned.yaml")};
  if (files.recording.empty() && isPresent(recording))
    files.recording = recording;
  return files;
}

Rules Rules::load(const RulesFiles &files, std::string_view target) {
  Rules rules = files.user.empty() ? preset(target) : load(files.user, target);
  if (!files.recording.empty()) {
    RulesValue document = readDocument(files.recording, {});
    if (const RulesValue &version = document.require("recording-version"); version.scalar != "1")
      version.fail("this recording is from another version; run 'unspill record' again");
    std::erase_if(document.children,
                  [](const RulesValue &entry) { return entry.key == "recording-version"; });
    relocateBuilds(document, relocationOf(fs::path(files.recording).parent_path()));
    rules.addDefaults(document);
  }
  if (!files.tuned.empty())
    rules.add(readDocument(files.tuned, {}));
  return rules;
}

Settings settingsFromYaml(std::string_view yaml) { return Rules::parse(yaml).settings(); }

std::string findRulesFile(const std::string &path, std::string_view name) {
  for (fs::path directory = fs::absolute(path).lexically_normal();;
       directory = directory.parent_path()) {
    if (fs::path file = directory / name; isPresent(file))
      return file.lexically_proximate(fs::current_path());
    if (!directory.has_relative_path())
      return {};
  }
}

const std::map<std::string_view, std::string_view> &builtinPresets() {
  static const std::map<std::string_view, std::string_view> presets = {
#include "Presets.inc"
  };
  return presets;
}

} // namespace unspill
