#include "Commands.h"
#include "Manual.h"
#include "Options.h"
#include "WriteFiles.h"

#include <llvm/ADT/StringExtras.h>

namespace unspill::cli {

Command generateCommand() {
  static const std::map<std::string_view, std::string (*)()> documents = {
      {"bash", [] { return bashCompletion(allCommands()); }},
      {"fish", [] { return fishCompletion(allCommands()); }},
      {"man", [] { return manPage(allCommands()); }},
      {"schema", rulesSchema},
      {"settings", settingsReference},
      {"zsh", [] { return zshCompletion(allCommands()); }}};
  std::vector<std::string_view> names;
  llvm::append_range(names, llvm::make_first_range(documents));
  auto output = std::make_shared<std::string>("-");
  return {.name = "generate",
          .operands = llvm::join(names, "|"),
          .summary = "Print shell completion, the man page, or the rules schema or reference.",
          .examples = {"unspill generate schema -o unspill.schema.json",
                       "source <(unspill generate bash)"},
          .options = {{"--output", "FILE", "Write it to this file.",
                       [output](const std::string &path) { *output = path; }, "-o"}},
          .run =
              [names, output](const Arguments &arguments) {
                if (arguments.operands.size() != 1)
                  throw std::runtime_error("name one of " + llvm::join(names, ", "));
                std::size_t index = optionValue("generate", arguments.operands[0]).asChoice(names);
                writeOutput(*output, documents.at(names[index])());
                return Success;
              },
          .operandChoices = {names.begin(), names.end()}};
}

} // namespace unspill::cli
