#include "Commands.h"
#include "Reports.h"

namespace unspill::cli {

Command checkCommand() {
  auto options = std::make_shared<Options>();
  Command command{.name = "check",
                  .operands = "PATH... [-- BUILD OPTIONS]",
                  .summary = "Print the findings and change nothing.",
                  .examples = {"unspill check kernels/ -- -Ikernels -DRADIUS=2",
                               "unspill check --work-group-size blur=16,16 blur.cl",
                               "unspill check --format sarif . > unspill.sarif"}};
  addBatchOptions(command, *options);
  addFormatOption(command, *options);
  addExportOption(command, *options);
  command.run = [options](const Arguments &arguments) {
    options->take(arguments);
    llvm::raw_ostream &text = options->exportFixes == "-" ? llvm::errs() : llvm::outs();
    Batch batch(*options, options->format == Format::Text ? &text : nullptr);
    ExitStatus status = finishBatch(batch, *options, Fixes::Proposed);
    return status == Success && batch.count(Verdict::Fixable) != 0 ? Found : status;
  };
  return command;
}

} // namespace unspill::cli
