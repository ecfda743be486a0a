// The settings for editors and for readers: the JSON Schema and the reference page.
#include "Manual.h"

#include "unspill/Optimize.h"
#include "unspill/Rules.h"
#include "unspill/SettingTable.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

namespace unspill::cli {
namespace {

using llvm::json::Array;
using llvm::json::Object;
using llvm::json::Value;

const std::map<std::string_view, std::string_view> sectionSchemas = {
#include "SectionSchemas.inc"
};

Value parseJson(std::string_view text) {
  llvm::Expected<Value> value = llvm::json::parse(text);
  if (!value)
    throw std::runtime_error("a built-in schema is not JSON: " + toString(value.takeError()));
  return std::move(*value);
}

Object oneOrMany(const Object &item) {
  return Object{{"anyOf", Array{Object(item), Object{{"type", "array"}, {"items", Object(item)}}}}};
}

/// Any string, of which editors offer these.
Object suggesting(Array names) {
  return Object{{"anyOf", Array{Object{{"enum", std::move(names)}}, Object{{"type", "string"}}}}};
}

Object described(Object schema, std::string_view description) {
  schema["description"] = std::string(description);
  return schema;
}

Object schemaOf(const SettingDescription &setting) {
  Array names;
  switch (setting.kind) {
  case SettingKind::Flag:
    return Object{{"type", "boolean"}};
  case SettingKind::Count:
    return Object{{"type", "integer"}, {"minimum", 0}};
  case SettingKind::PositiveCount:
    return Object{{"type", "integer"}, {"minimum", 1}};
  case SettingKind::OptionalCount:
    return Object{{"type", Array{"integer", "null"}}, {"minimum", 0}};
  case SettingKind::Number:
    return Object{{"type", "number"}};
  case SettingKind::Choice:
    for (std::string_view choice : setting.choices)
      names.push_back(std::string(choice));
    return Object{{"enum", std::move(names)}};
  case SettingKind::GroupSize:
    return Object{{"type", Array{"integer", "array", "string", "null"}},
                  {"minimum", 1},
                  {"items", Object{{"type", "integer"}, {"minimum", 1}}},
                  {"minItems", 1},
                  {"maxItems", 3},
                  {"pattern", "^[0-9]+( *, *[0-9]+){0,2}$"}};
  case SettingKind::RuleNames:
    for (const RuleDescription &rule : builtinRules())
      names.push_back(std::string(rule.name));
    names.push_back("none");
    return oneOrMany(suggesting(std::move(names)));
  }
  llvm_unreachable("every kind has a case");
}

std::string typeOf(const SettingDescription &setting) {
  switch (setting.kind) {
  case SettingKind::Flag:
    return "`true`, `false`";
  case SettingKind::Count:
    return "whole number";
  case SettingKind::PositiveCount:
    return "1 or more";
  case SettingKind::OptionalCount:
    return "whole number, `null`";
  case SettingKind::Number:
    return "number";
  case SettingKind::Choice:
    return "`" + llvm::join(setting.choices.begin(), setting.choices.end(), "`, `") + "`";
  case SettingKind::GroupSize:
    return "`X`, `[X, Y]`, `[X, Y, Z]`, `null`";
  case SettingKind::RuleNames:
    return "list of rules";
  }
  llvm_unreachable("every kind has a case");
}

Object mapOf(Object properties) {
  for (const SettingDescription &setting : settingTable())
    properties[std::string(setting.key)] =
        Object{{"$ref", "#/definitions/" + std::string(setting.key)}};
  return Object{{"type", Array{"object", "null"}},
                {"additionalProperties", false},
                {"properties", std::move(properties)}};
}

void addSection(Object &properties, std::string_view key, std::string_view meaning) {
  auto text = sectionSchemas.find(key);
  properties[std::string(key)] = described(
      text == sectionSchemas.end() ? Object() : *parseJson(text->second).getAsObject(), meaning);
}

} // namespace

std::string rulesSchema() {
  Settings defaults = settingsFromYaml("");
  Object definitions;
  for (const SettingDescription &setting : settingTable()) {
    Object schema = described(schemaOf(setting), setting.meaning);
    std::string value = setting.print(defaults);
    schema["default"] = setting.kind == SettingKind::Choice ? Value(value) : parseJson(value);
    definitions[std::string(setting.key)] = std::move(schema);
  }
  Array presets;
  for (const auto &preset : builtinPresets())
    presets.push_back(std::string(preset.first));
  const Object patterns = oneOrMany(Object{{"type", "string"}});
  definitions["override"] =
      mapOf(Object{{"files", described(patterns, "Globs, relative to the rules file.")},
                   {"kernels", described(patterns, "Names of kernels or helpers, or globs.")}});
  Object properties{
      {"extends", described(oneOrMany(suggesting(std::move(presets))),
                            "A preset, or the path of another rules file. Default: gpu.")},
      {"exclude", described(patterns, "Globs of the paths to skip, relative to the rules file.")},
      {"overrides", described(oneOrMany(Object{{"$ref", "#/definitions/override"}}),
                              "Settings for some files or kernels. The last match wins.")}};
#define UNSPILL_SECTION(key, meaning) addSection(properties, key, meaning);
#include "unspill/Sections.def"
#undef UNSPILL_SECTION

  Object schema = mapOf(std::move(properties));
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = "unspill rules file";
  schema["definitions"] = std::move(definitions);
  return llvm::formatv("{0:2}\n", Value(std::move(schema)));
}

std::string settingsReference() {
  std::string page =
      "<!-- Generated from include/unspill/Settings.def and rules/*.yaml by\n"
      "     cmake --build build --target refresh-reference -->\n"
      "# Settings\n\n"
      "Each setting is a key of a [rules file](rules-files.md), where it can also be set for some "
      "files or\nkernels only. On the command line it is `--set KEY=VALUE`. `unspill rules` prints "
      "the values in force.\nThe default is that of the `gpu` preset; other presets are named "
      "where "
      "they differ.\n\n"
      "| Key | Values | Default | Meaning |\n|---|---|---|---|\n";
  for (const SettingDescription &setting : settingTable()) {
    std::string value = setting.print(settingsFromYaml(""));
    std::string values = "`" + value + "`";
    for (const auto &preset : builtinPresets())
      if (std::string other = setting.print(Rules::preset(preset.first).settings()); other != value)
        values += ", " + std::string(preset.first) + " `" + other + "`";
    std::string meaning;
    for (char c : setting.meaning)
      meaning += llvm::StringRef("_*|<").contains(c) ? std::string{'\\', c} : std::string(1, c);
    page += llvm::formatv("| `{0}` | {1} | {2} | {3} |\n", setting.key, typeOf(setting), values,
                          meaning);
  }
  return page;
}

} // namespace unspill::cli
