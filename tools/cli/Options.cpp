#include "Options.h"

#include "Terminal.h"
#include "unspill/Optimize.h"
#include "unspill/Rules.h"
#include "unspill/SettingTable.h"

#include <llvm/ADT/StringExtras.h>

namespace unspill::cli {
namespace {

using Kind = RulesValue::Kind;

void setSetting(Options &options, const std::string &key, const std::string &text,
                const std::string &kernel = {}) {
  RulesValue value = optionValue(key, text);
  const SettingDescription *setting = findSetting(key);
  if (!setting) {
    std::vector<std::string_view> keys;
    for (const SettingDescription &known : settingTable())
      keys.push_back(known.key);
    value.fail("unknown setting '" + key + "'; did you mean '" +
               std::string(nearestName(key, keys)) + "'?");
  }
  if (setting->kind == SettingKind::RuleNames) {
    value.kind = Kind::List;
    for (llvm::StringRef name : llvm::split(text, ',')) {
      name = name.trim();
      // Diagnostics and clang-tidy spell the rules this way.
      name.consume_front("unspill-");
      value.children.push_back(optionValue(key, name.str()));
    }
    // A second --only adds to the first.
    for (const RulesValue &earlier : llvm::reverse(options.overrides))
      if (const RulesValue *names = earlier.find(key); names && kernel.empty()) {
        llvm::append_range(value.children, names->children);
        break;
      }
  } else if (text == "null") {
    value.kind = Kind::Null;
  }
  Settings unused;
  setting->read(value, unused);

  RulesValue scope{.kind = Kind::Map, .children = {value}};
  if (!kernel.empty())
    scope.children.push_back(optionValue("kernels", kernel));
  // What is said of one kernel wins over what is said of all, in whichever order they come.
  auto forKernel = [](const RulesValue &other) { return other.find("kernels") != nullptr; };
  options.overrides.insert(kernel.empty() ? llvm::find_if(options.overrides, forKernel)
                                          : options.overrides.end(),
                           scope);
}

Option settingOption(Options &options, const std::string &key, const std::string &value) {
  const SettingDescription &setting = *findSetting(key);
  Option option{"--" + key, value, std::string(setting.meaning),
                [&options, key, isFlag = value.empty()](const std::string &text) {
                  setSetting(options, key, isFlag ? "true" : text);
                }};
  option.choices.assign(setting.choices.begin(), setting.choices.end());
  if (setting.kind == SettingKind::RuleNames)
    for (const RuleDescription &rule : builtinRules())
      option.choices.emplace_back(rule.name);
  return option;
}

Option choiceOption(const std::string &name, const std::string &help,
                    const std::vector<std::string_view> &choices,
                    const std::function<void(std::size_t)> &set) {
  return {.name = name,
          .value = llvm::join(choices, "|"),
          .help = help,
          .set = [=](const std::string &text) { set(optionValue(name, text).asChoice(choices)); },
          .choices = {choices.begin(), choices.end()}};
}

Option countOption(const std::string &name, const std::string &value, const std::string &help,
                   unsigned &count) {
  return {name, value, help, [name, &count](const std::string &text) {
            count = optionValue(name, text).asUnsigned();
          }};
}

} // namespace

RulesValue optionValue(const std::string &name, const std::string &text) {
  return {.kind = Kind::Scalar, .scalar = text, .key = name};
}

void Options::take(const Arguments &arguments) {
  paths = arguments.operands;
  buildOptions = arguments.trailing;
  if (paths.empty())
    throw std::runtime_error("no input; name a file or a directory, or '-' for standard input");
  if (paths.size() > 1 && llvm::is_contained(paths, "-"))
    throw std::runtime_error("standard input cannot be combined with other inputs");
}

void addRulesOptions(Command &command, Options &options) {
  std::vector<std::string_view> presets;
  llvm::append_range(presets, llvm::make_first_range(builtinPresets()));
  Option groupSize = settingOption(options, "work-group-size", "[KERNEL=]X[,Y[,Z]]");
  groupSize.set = [&options](const std::string &text) {
    std::size_t equals = text.find('=');
    bool forAll = equals == std::string::npos;
    setSetting(options, "work-group-size", forAll ? text : text.substr(equals + 1),
               forAll ? "" : text.substr(0, equals));
  };
  llvm::append_values(
      command.options,
      Option{"--rules", "FILE",
             "A rules file. Default: the nearest .unspill.yaml above each input, else the preset.",
             [&options](const std::string &path) { options.rulesFile = path; }},
      choiceOption("--target", "The preset to start from. Default: gpu.", presets,
                   [&options, presets](std::size_t index) { options.target = presets[index]; }),
      settingOption(options, "only", "RULE,..."), settingOption(options, "force", ""),
      settingOption(options, "form", "scalars|compact"), groupSize,
      settingOption(options, "max-work-group-size", "N"),
      Option{"--set", "KEY=VALUE", "Any other setting; 'unspill rules' lists them.",
             [&options](const std::string &text) {
               auto [key, value] = llvm::StringRef(text).split('=');
               setSetting(options, key.str(), value.str());
             }},
      choiceOption("--color", "When to colour the output. Default: on a terminal.",
                   {"auto", "always", "never"}, [](std::size_t index) { setColor(Color(index)); }));
}

void addBatchOptions(Command &command, Options &options) {
  addRulesOptions(command, options);
  WorkerLimits &limits = options.limits;
  Option jobs = countOption("--jobs", "N", "Programs to process at once. Default: one per core.",
                            limits.workers);
  jobs.shortName = "-j";
  llvm::append_values(
      command.options,
      Option{"--exclude", "GLOB", "Skip the paths that match. May be repeated.",
             [&options](const std::string &glob) { options.exclude.push_back(glob); }},
      Option{"--stdin-name", "FILE",
             "The file that standard input stands for, when PATH is '-'. It decides the rules and "
             "where includes are looked for.",
             [&options](const std::string &path) { options.stdinName = path; }},
      jobs,
      countOption("--time-limit", "SECONDS",
                  "Give up on a program after this long; 0 means never. Default: " +
                      std::to_string(limits.seconds) + ".",
                  limits.seconds),
      countOption("--memory-limit", "MB",
                  "Give up on a program that needs more; 0 means never. Default: " +
                      std::to_string(limits.megabytes) + ".",
                  limits.megabytes),
      Option{"--quiet", "", "Print no refusals, progress or summary.",
             [&options](const std::string &) { options.quiet = true; }, "-q"});
}

void addFormatOption(Command &command, Options &options) {
  command.options.push_back(choiceOption(
      "--format", "How to print the findings. Default: text.", {"text", "json", "sarif"},
      [&options](std::size_t index) { options.format = Format(index); }));
}

void addExportOption(Command &command, Options &options) {
  command.options.push_back({"--export-fixes", "FILE",
                             "Write the edits as YAML for clang-apply-replacements.",
                             [&options](const std::string &path) { options.exportFixes = path; }});
}

} // namespace unspill::cli
