#include "Commands.h"
#include "RulesFinder.h"
#include "Terminal.h"
#include "unspill/Optimize.h"
#include "unspill/SettingTable.h"

#include <llvm/ADT/StringExtras.h>

namespace unspill::cli {
namespace {

struct Subject {
  std::string file;
  std::string kernel;
};

const std::map<std::string_view, std::string_view> rulePages = {
#include "RulePages.inc"
};

void printEntry(llvm::StringRef head, llvm::StringRef description) {
  constexpr std::size_t column = 36;
  printStyled(llvm::outs() << "  ", "1", printable(head));
  std::size_t used = 2 + head.size();
  const std::string wrapped = wrapText(printable(description), 100 - column);
  for (llvm::StringRef line : llvm::split(wrapped, '\n')) {
    if (used >= column)
      llvm::outs() << '\n';
    llvm::outs().indent(used >= column ? column : column - used) << line;
    used = column;
  }
  llvm::outs() << '\n';
}

const RulesValue *findCustomRule(const Rules &rules, std::string_view name) {
  for (const RulesValue *section : rules.sections("custom-rules"))
    for (const RulesValue &rule : section->items())
      if (rule.require("name").scalar == name)
        return &rule;
  return nullptr;
}

std::string summaryOf(const Rules &rules, std::string_view name) {
  for (const RuleDescription &rule : builtinRules())
    if (rule.name == name)
      return std::string(rule.summary);
  const RulesValue *message = findCustomRule(rules, name)->find("message");
  return message ? message->scalar : "";
}

void printSetting(const SettingDescription &setting, const Settings &settings) {
  printEntry(std::string(setting.key) + ": " + setting.print(settings), setting.meaning);
}

void printAll(const Rules &rules, const Settings &settings) {
  llvm::outs() << "Target: " << rules.target()
               << "\nRules file: " << (rules.path().empty() ? "none" : printable(rules.path()))
               << "\n\nRules:\n";
  for (std::string_view name : rules.ruleNames()) {
    bool on = settings.only.empty() || llvm::is_contained(settings.only, name);
    printEntry(std::string(name) + (on ? "" : " (off)"), summaryOf(rules, name));
  }
  llvm::outs() << "\nSettings:\n";
  for (const SettingDescription &setting : settingTable())
    printSetting(setting, settings);
}

void explain(const Rules &rules, const Settings &settings, llvm::StringRef name) {
  name.consume_front("unspill-");
  std::vector<std::string_view> names = rules.ruleNames();
  if (!llvm::is_contained(names, std::string_view(name))) {
    if (const SettingDescription *setting = findSetting(name))
      return printSetting(*setting, settings);
    for (const SettingDescription &setting : settingTable())
      names.push_back(setting.key);
    throw std::runtime_error("no rule or setting is named '" + name.str() + "'; did you mean '" +
                             std::string(nearestName(name, names)) + "'?");
  }
  if (const RulesValue *rule = findCustomRule(rules, name)) {
    llvm::outs() << printable(rule->location.path) << ':' << rule->location.line << '\n';
    for (const RulesValue &entry : rule->entries())
      if (entry.kind == RulesValue::Kind::Scalar)
        llvm::outs() << "  " << entry.key << ": " << llvm::StringRef(entry.scalar).trim() << '\n';
  } else if (auto page = rulePages.find(name); page != rulePages.end()) {
    llvm::outs() << page->second;
  } else {
    printEntry(name, summaryOf(rules, name));
  }
}

} // namespace

Command rulesCommand() {
  auto options = std::make_shared<Options>();
  auto subject = std::make_shared<Subject>();
  Command command{.name = "rules",
                  .operands = "[NAME]",
                  .summary = "List the rules and settings in force, or explain one.",
                  .examples = {"unspill rules scalarize-array", "unspill rules --target nvidia",
                               "unspill rules --file kernels/blur.cl --kernel blur_rows"}};
  addRulesOptions(command, *options);
  command.options.push_back({"--file", "FILE", "Show what is in force for this file.",
                             [subject](const std::string &path) { subject->file = path; }});
  command.options.push_back({"--kernel", "NAME", "Show what is in force for this kernel.",
                             [subject](const std::string &name) { subject->kernel = name; }});
  for (const RuleDescription &rule : builtinRules())
    command.operandChoices.emplace_back(rule.name);
  command.run = [options, subject](const Arguments &arguments) {
    if (arguments.operands.size() > 1 || !arguments.trailing.empty())
      throw std::runtime_error("'rules' takes at most one name");
    std::shared_ptr<const Rules> rules =
        RulesFinder(*options).forFile(subject->file.empty() ? "." : subject->file);
    Settings settings = rules->settings(subject->file, subject->kernel);
    if (arguments.operands.empty())
      printAll(*rules, settings);
    else
      explain(*rules, settings, arguments.operands.front());
    return Success;
  };
  return command;
}

} // namespace unspill::cli
