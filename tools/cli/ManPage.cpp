#include "Manual.h"

#include "unspill/Optimize.h"
#include "unspill/SettingTable.h"

namespace unspill::cli {
namespace {

std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (char c : text)
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  return escaped;
}

std::string entry(std::string_view name, std::string_view operand, std::string_view text) {
  return ".TP\n\\fB" + roff(name) + "\\fR" +
         (operand.empty() ? "" : " \\fI" + roff(operand) + "\\fR") + "\n" + roff(text) + "\n";
}

/// Each option once, with the commands that take it.
std::string optionEntries(std::span<const Command> commands) {
  std::vector<std::pair<const Option *, std::string>> uses;
  for (const Command &command : commands)
    for (const Option &option : command.options) {
      auto use = std::ranges::find_if(uses, [&](const auto &other) {
        return other.first->name == option.name && other.first->help == option.help;
      });
      if (use == uses.end())
        uses.emplace_back(&option, command.name);
      else
        use->second += ", " + command.name;
    }
  std::string text;
  for (const auto &[option, users] : uses)
    text += entry((option->shortName.empty() ? "" : option->shortName + ", ") + option->name,
                  option->value, option->help + " (" + users + ")");
  return text;
}

} // namespace

std::string manPage(std::span<const Command> commands) {
  std::string page = ".TH UNSPILL 1 \"\" \"unspill " UNSPILL_VERSION "\" \"User Commands\"\n"
                     ".nh\n.ad l\n.SH NAME\nunspill \\- " +
                     roff(toolSummary) +
                     "\n.SH SYNOPSIS\n\\fBunspill\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n"
                     ".SH DESCRIPTION\n" +
                     roff("unspill moves a kernel's data to registers, __local or __constant by "
                          "editing its source. Results and host code stay the same, and whatever "
                          "is left alone gets a reason. A PATH is a file, a directory, or - for "
                          "standard input. BUILD OPTIONS are what the host passes to "
                          "clBuildProgram.") +
                     "\n.SH COMMANDS\n";
  for (const Command &command : commands)
    page += entry(command.name, command.operands, command.summary);
  page += ".SH OPTIONS\n" + optionEntries(commands) + ".SH RULES\n";
  for (const RuleDescription &rule : builtinRules())
    page += entry(rule.name, "", rule.summary);
  page +=
      ".SH SETTINGS\n" + roff("Each is a key of a rules file, and can be given with --set.") + "\n";
  for (const SettingDescription &setting : settingTable())
    page += entry(setting.key, "", setting.meaning);
  page += ".SH FILES\n" +
          entry(".unspill.yaml", "", "The rules for the files in and below its directory.") +
          entry(".unspill.tuned.yaml", "", "What unspill tune chose. It overrides the rules.") +
          entry(".unspill/", "", "What unspill record saw. The rules override it.") +
          ".SH ENVIRONMENT\n" + entry("NO_COLOR", "", "If set, turns colour off.") +
          ".SH EXIT STATUS\n" + roff(exitStatusHelp) + "\n.SH EXAMPLES\n.EX\n";
  for (const Command &command : commands)
    for (const std::string &example : command.examples)
      page += roff(example) + "\n";
  return page + ".EE\n.SH SEE ALSO\n.BR clang\\-tidy (1),\n.BR git\\-apply (1)\n";
}

} // namespace unspill::cli
