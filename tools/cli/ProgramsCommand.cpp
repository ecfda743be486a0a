#include "Commands.h"
#include "Jobs.h"
#include "Reports.h"
#include "Terminal.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

namespace unspill::cli {
namespace {

/// Without the newlines that are put between files.
auto shownPieces(const Program &program) {
  return llvm::make_filter_range(
      program.pieces, [](const Piece &piece) { return piece.editable || piece.text != "\n"; });
}

void printText(const Job &job) {
  printStyled(llvm::outs(), "1", printable(job.path));
  llvm::outs() << (job.program.isShared ? " (shared)\n" : "\n");
  for (const Piece &piece : shownPieces(job.program))
    llvm::outs() << (piece.editable ? "  edits  " : "  reads  ") << printable(piece.path)
                 << (piece.offset > 0 ? ":" + std::to_string(piece.line) : "") << '\n';
  for (const BuildOptions &build : job.program.builds)
    llvm::outs() << "  build  "
                 << (build.empty() ? "(no options)" : printable(llvm::join(build, " "))) << '\n';
}

llvm::json::Value asJson(const Job &job) {
  llvm::json::Array pieces;
  for (const Piece &piece : job.program.pieces)
    pieces.push_back(llvm::json::Object{{"path", asUtf8(piece.path)},
                                        {"line", piece.line},
                                        {"editable", piece.editable},
                                        {"text", asUtf8(piece.text)}});
  llvm::json::Array builds;
  for (const BuildOptions &build : job.program.builds)
    builds.push_back(llvm::json::Object{
        {"options", llvm::json::Array(llvm::map_range(build, asUtf8))},
        {"clang", llvm::json::Array(llvm::map_range(clangArguments(build), asUtf8))}});
  return llvm::json::Object{{"path", asUtf8(job.path)},
                            {"shared", job.program.isShared},
                            {"dropsIncludes", job.program.dropsIncludes},
                            {"pieces", std::move(pieces)},
                            {"builds", std::move(builds)}};
}

} // namespace

Command programsCommand() {
  auto options = std::make_shared<Options>();
  Command command{.name = "programs",
                  .operands = "PATH... [-- BUILD OPTIONS]",
                  .summary = "List the programs that the files make up, and their builds.",
                  .examples = {"unspill programs kernels/"}};
  addRulesOptions(command, *options);
  command.options.push_back({"--json", "", "Print one object a line, with each program's text.",
                             [options](const std::string &) { options->format = Format::Json; }});
  command.run = [options](const Arguments &arguments) {
    options->take(arguments);
    Sources sources;
    const Plan plan = planJobs(*options, sources);
    for (const Message &error : plan.errors)
      printMessage(llvm::errs(), Severity::Error, error);
    for (const Job &job : plan.jobs)
      if (options->format == Format::Json)
        llvm::outs() << asJson(job) << '\n';
      else
        printText(job);
    return plan.errors.empty() ? Success : Failure;
  };
  return command;
}

} // namespace unspill::cli
