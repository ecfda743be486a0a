#include "Command.h"

#include "Terminal.h"
#include "launch/Errors.h"
#include "unspill/RulesValue.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <csignal>

namespace unspill::cli {
namespace {

constexpr std::size_t helpColumn = 32;

std::string examplesHelp(const std::vector<std::string> &examples) {
  std::string text = "Examples:\n";
  for (const std::string &example : examples)
    text += "  " + example + "\n";
  return text;
}

class HelpFormatter : public CLI::Formatter {
public:
  explicit HelpFormatter(std::string usage) : usage(std::move(usage)) { column_width(helpColumn); }

  std::string make_usage(const CLI::App *, std::string) const override {
    return "\nUsage: unspill " + usage + "\n";
  }
  std::string make_option_opts(const CLI::Option *option) const override {
    return option->get_option_text().empty() ? "" : " " + option->get_option_text();
  }

private:
  std::string usage;
};

void declare(CLI::App &app, const Command &command) {
  CLI::App *sub = app.add_subcommand(command.name, command.summary)->group("Commands");
  sub->formatter(std::make_shared<HelpFormatter>(command.name + " [OPTIONS] " + command.operands));
  sub->footer(examplesHelp(command.examples));
  for (const Option &option : command.options) {
    std::string names =
        option.shortName.empty() ? option.name : option.shortName + "," + option.name;
    std::string help = wrapText(option.help, 100 - helpColumn);
    CLI::callback_t setAll = [&option](const CLI::results_t &values) {
      std::ranges::for_each(values, option.set);
      return true;
    };
    if (option.value.empty())
      sub->add_flag_callback(names, [&option] { option.set(""); }, help);
    else
      sub->add_option(names, setAll, help)->take_all()->option_text(option.value);
  }
}

[[noreturn]] void rejectWord(const std::string &word, const std::string &kind,
                             std::span<const std::string_view> names) {
  throw std::runtime_error("unknown " + kind + " '" + word + "'; did you mean '" +
                           std::string(nearestName(word.substr(0, word.find('=')), names)) + "'?");
}

void rejectUnknownOptions(const Command &command, const std::vector<std::string> &operands) {
  std::vector<std::string_view> names = {"--help"};
  for (const Option &option : command.options)
    names.emplace_back(option.name);
  for (const std::string &word : operands) {
    if (word.starts_with("-D") || word.starts_with("-I") || word.starts_with("-cl-"))
      throw std::runtime_error("build options such as '" + word + "' go last, after '--'");
    if (word.starts_with('-') && word != "-")
      rejectWord(word, "option", names);
  }
}

int parseAndRun(std::span<const Command> commands, std::vector<std::string> words) {
  Arguments arguments;
  if (auto dashes = std::ranges::find(words, "--"); dashes != words.end()) {
    arguments.trailing.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }

  CLI::App app(toolSummary, "unspill");
  app.allow_extras()->require_subcommand(0, 1);
  app.set_help_flag("-h,--help", "Print this help.");
  app.set_version_flag("--version", "unspill " UNSPILL_VERSION, "Print the version.");
  app.formatter(std::make_shared<HelpFormatter>("COMMAND [OPTIONS]"));
  std::vector<std::string_view> names;
  std::vector<std::string> examples;
  for (const Command &command : commands) {
    declare(app, command);
    names.emplace_back(command.name);
    if (!command.examples.empty())
      examples.push_back(command.examples.front());
  }
  app.footer(examplesHelp(examples) + "\n" +
             wrapText(std::string("Exit status: ") + exitStatusHelp, 100) +
             "\n'unspill COMMAND --help' lists the options of a command.");

  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success &request) {
    return app.exit(request);
  }
  if (std::vector<std::string> unknown = app.remaining(); !unknown.empty()) {
    if (unknown.front().starts_with('-'))
      throw std::runtime_error("'" + unknown.front() + "' must follow a command; see --help");
    rejectWord(unknown.front(), "command", names);
  }
  for (const Command &command : commands)
    if (app.got_subcommand(command.name)) {
      arguments.operands = app.get_subcommand(command.name)->remaining();
      rejectUnknownOptions(command, arguments.operands);
      return command.run(arguments);
    }
  llvm::errs() << app.help();
  return Failure;
}

} // namespace

int runCommandLine(std::span<const Command> commands, std::vector<std::string> words) {
  // A write past the file size limit is then an error like that of a full disk. Unlike an ignored
  // signal, a handler is not passed on to the programs that are run.
  std::signal(SIGXFSZ, [](int) {});
  int status = Failure;
  try {
    status = parseAndRun(commands, std::move(words));
  } catch (const RulesError &error) {
    printMessage(llvm::errs(), Severity::Error, error.message);
  } catch (const std::exception &error) {
    printMessage(llvm::errs(), Severity::Error, {{}, device::explain(error)});
  }
  llvm::outs().flush();
  if (std::error_code error = llvm::outs().error()) {
    llvm::outs().clear_error();
    printMessage(llvm::errs(), Severity::Error,
                 {{}, "cannot write to standard output: " + error.message()});
    status = Failure;
  }
  llvm::errs().clear_error();
  return status;
}

} // namespace unspill::cli
