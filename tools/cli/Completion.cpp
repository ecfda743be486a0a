#include "Manual.h"

#include <llvm/ADT/StringExtras.h>

namespace unspill::cli {
namespace {

std::string escaped(std::string_view text, std::string_view special) {
  std::string result;
  for (char c : text)
    result += special.find(c) == std::string_view::npos ? std::string(1, c) : std::string{'\\', c};
  return result;
}

/// Bash, zsh and fish all read this form.
std::string quote(std::string_view text) {
  std::string result = "'";
  for (char c : text)
    result += c == '\'' ? "'\\''" : std::string(1, c);
  return result + "'";
}

std::string firstSentence(const std::string &text) {
  return llvm::StringRef(text).split(". ").first.rtrim('.').str();
}

std::string bashWords(const std::vector<std::string> &words) {
  return "COMPREPLY=($(compgen -W " + quote(llvm::join(words, " ")) + " -- \"$word\"))";
}

std::string zshAction(const std::vector<std::string> &choices, const std::string &value) {
  if (!choices.empty())
    return "(" + llvm::join(choices, " ") + ")";
  return value == "FILE" ? "_files" : value == "DIR" ? "_files -/" : " ";
}

} // namespace

std::string bashCompletion(std::span<const Command> commands) {
  std::vector<std::string> names = {"--help", "--version"};
  std::string values;
  std::string words;
  for (const Command &command : commands) {
    names.push_back(command.name);
    std::vector<std::string> options = {"--help"};
    for (const Option &option : command.options) {
      options.push_back(option.name);
      if (option.value.empty())
        continue;
      values += "    " + command.name + ":" + option.name +
                (option.shortName.empty() ? "" : "|" + command.name + ":" + option.shortName) +
                ") " +
                (!option.choices.empty()  ? bashWords(option.choices)
                 : option.value == "FILE" ? "compopt -o default"
                 : option.value == "DIR"  ? "compopt -o dirnames"
                                          : ":") +
                "; return ;;\n";
    }
    words += "    " + command.name + ":-*) " + bashWords(options) + " ;;\n";
    if (!command.operandChoices.empty())
      words += "    " + command.name + ":*) " + bashWords(command.operandChoices) + " ;;\n";
  }
  return "_unspill() {\n"
         "  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
         "  COMPREPLY=()\n"
         "  if [[ $word == = ]]; then word=; elif [[ $previous == = ]]; then\n"
         "    previous=${COMP_WORDS[COMP_CWORD-2]}\n"
         "  fi\n"
         "  if ((COMP_CWORD == 1)); then " +
         bashWords(names) +
         "; return; fi\n"
         "  if [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
         "    compopt -o default; return\n"
         "  fi\n"
         "  case ${COMP_WORDS[1]}:$previous in\n" +
         values + "  esac\n  case ${COMP_WORDS[1]}:$word in\n" + words +
         "    *) compopt -o default ;;\n  esac\n}\ncomplete -F _unspill unspill\n";
}

std::string zshCompletion(std::span<const Command> commands) {
  std::string names;
  std::string cases;
  for (const Command &command : commands) {
    names += "    " + quote(command.name + ":" + firstSentence(command.summary)) + "\n";
    cases += "  " + command.name + ") _arguments -S \\\n";
    for (const Option &option : command.options) {
      std::string rest = "[" + escaped(firstSentence(option.help), "[]:") + "]";
      if (!option.value.empty())
        rest += ":" + escaped(option.value, ":") + ":" + zshAction(option.choices, option.value);
      cases +=
          "    " + quote("*" + option.name + (option.value.empty() ? "" : "=") + rest) + " \\\n";
      if (!option.shortName.empty())
        cases +=
            "    " + quote(option.shortName + (option.value.empty() ? "" : "+") + rest) + " \\\n";
    }
    cases += "    " + quote("*:operand:" + zshAction(command.operandChoices, "FILE")) + " ;;\n";
  }
  return "#compdef unspill\n\nif ((CURRENT == 2)); then\n  local -a names=(\n" + names +
         "  )\n  _describe command names\n  return\nfi\nshift words\n((CURRENT--))\n"
         "case $words[1] in\n" +
         cases + "esac\n";
}

std::string fishCompletion(std::span<const Command> commands) {
  std::string script;
  for (const Command &command : commands) {
    script += "complete -c unspill -f -n __fish_use_subcommand -a " + command.name + " -d " +
              quote(firstSentence(command.summary)) + "\n";
    std::string within =
        "complete -c unspill -n '__fish_seen_subcommand_from " + command.name + "'";
    if (!command.operandChoices.empty())
      script += within + " -f -a " + quote(llvm::join(command.operandChoices, " ")) + "\n";
    for (const Option &option : command.options) {
      script += within + " -l " + option.name.substr(2);
      if (!option.shortName.empty())
        script += " -s " + option.shortName.substr(1);
      if (!option.value.empty())
        script += option.value == "FILE" || option.value == "DIR" ? " -r" : " -x";
      if (!option.choices.empty())
        script += " -a " + quote(llvm::join(option.choices, " "));
      script += " -d " + quote(firstSentence(option.help)) + "\n";
    }
  }
  return script;
}

} // namespace unspill::cli
