#include "Commands.h"
#include "Patch.h"
#include "Reports.h"

#include <filesystem>

namespace unspill::cli {
namespace {

/// git follows no symbolic link and no "..", so a file elsewhere is named from the root.
std::string patchPath(const SourceFile &file) {
  namespace fs = std::filesystem;
  fs::path relative = fs::path(file.realPath).lexically_relative(fs::current_path());
  return *relative.begin() == ".." ? fs::path(file.realPath).relative_path() : relative;
}

} // namespace

Command diffCommand() {
  auto options = std::make_shared<Options>();
  Command command{.name = "diff",
                  .operands = "PATH... [-- BUILD OPTIONS]",
                  .summary = "Print the edits as a patch that git apply takes.",
                  .examples = {"unspill diff median.cl", "unspill diff -q kernels/ | git apply"}};
  addBatchOptions(command, *options);
  addExportOption(command, *options);
  command.run = [options](const Arguments &arguments) {
    options->take(arguments);
    Batch batch(*options, options->quiet ? nullptr : &llvm::errs());
    for (const ChangeSet &set : batch.changes)
      for (const FileChange &change : set)
        printPatch(llvm::outs(), patchPath(*change.file), change.file->bytes, change.after);
    return finishBatch(batch, *options, Fixes::Proposed);
  };
  return command;
}

} // namespace unspill::cli
