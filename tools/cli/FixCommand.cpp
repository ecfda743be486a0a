#include "Commands.h"
#include "Reports.h"
#include "WriteFiles.h"
#include "device/VerifiedFix.h"

#include <filesystem>

namespace unspill::cli {
namespace {

namespace fs = std::filesystem;

void write(Batch &batch, const ChangeSet &set, const std::vector<FileWrite> &writes) {
  if (std::optional<Message> error = writeFiles(writes)) {
    batch.fail(*error);
    batch.withdraw(set, error->text);
  }
}

void writeInPlace(Batch &batch) {
  for (const ChangeSet &set : batch.changes) {
    std::vector<FileWrite> writes;
    for (const FileChange &change : set)
      writes.push_back({change.file->path, change.after, change.file->bytes});
    write(batch, set, writes);
  }
}

fs::path normalPath(const fs::path &path) { return fs::absolute(path).lexically_normal(); }

/// The deepest directory that holds all the paths.
fs::path commonDirectory(const std::vector<std::string> &paths) {
  fs::path common;
  for (const std::string &path : paths) {
    std::error_code missing;
    fs::path directory =
        normalPath(fs::is_directory(path, missing) ? fs::path(path) / "" : fs::path(path))
            .parent_path();
    if (common.empty())
      common = directory;
    while (*directory.lexically_relative(common).begin() == "..")
      common = common.parent_path();
  }
  return common;
}

/// Never leads out of the output directory, by whichever name a rules file reached the file.
fs::path placeBelow(const fs::path &root, const SourceFile &file) {
  for (const fs::path &place : {normalPath(file.path).lexically_relative(root),
                                fs::path(file.realPath).lexically_relative(realPathOf(root))})
    if (*place.begin() != "..")
      return place;
  return fs::path(file.realPath).relative_path();
}

/// Unchanged inputs are copied too, so that the directory can stand in for the original.
void writeCopies(Batch &batch, const Options &options) {
  fs::path root =
      commonDirectory(options.readsStdin() ? std::vector{options.stdinName} : options.paths);
  std::vector<ChangeSet> sets = batch.changes;
  std::set<const SourceFile *> changed;
  for (const ChangeSet &set : sets)
    for (const FileChange &change : set)
      changed.insert(change.file);
  std::map<std::string, const SourceFile *> inputAt;
  for (const SourceFile *input : batch.plan.inputs) {
    inputAt[input->realPath] = input;
    if (input->problem.empty() && !changed.contains(input))
      sets.push_back({{input, input->bytes}});
  }

  for (const ChangeSet &set : sets) {
    std::vector<FileWrite> writes;
    for (const FileChange &change : set) {
      FileWrite copy{options.outputDir / placeBelow(root, *change.file), change.after, std::nullopt,
                     change.file->path};
      if (auto input = inputAt.find(realPathOf(copy.path)); input != inputAt.end()) {
        std::string reason = "its copy would overwrite the input '" + input->second->path +
                             "'; choose another --output-dir, or none to edit in place";
        batch.fail({{change.file->path}, reason});
        batch.withdraw(set, reason);
        break;
      }
      writes.push_back(std::move(copy));
    }
    if (writes.size() == set.size())
      write(batch, set, writes);
  }
}

/// An editor replaces its buffer with this, so the input comes back even after an error.
void writeToStdout(Batch &batch, const Options &options) {
  llvm::outs() << (batch.changes.empty() ? batch.sources.get(options.stdinName).bytes
                                         : batch.changes.front().front().after);
}

int fix(Options &options, VerifiedFix &verified) {
  bool toStdout = options.readsStdin() && options.outputDir.empty();
  if (toStdout && options.format != Format::Text)
    throw std::runtime_error("'fix -' prints the source, so it has no --format; use 'check -'");
  llvm::raw_ostream &text = toStdout ? llvm::errs() : llvm::outs();
  verified.holdBack(options);
  Batch batch(options, options.format == Format::Text && !options.quiet ? &text : nullptr);
  verified.confirm(batch);
  if (toStdout)
    writeToStdout(batch, options);
  else if (options.outputDir.empty())
    writeInPlace(batch);
  else
    writeCopies(batch, options);
  return std::max(finishBatch(batch, options, Fixes::Applied), verified.status());
}

} // namespace

Command fixCommand() {
  auto options = std::make_shared<Options>();
  Command command{.name = "fix",
                  .operands = "PATH... [-- BUILD OPTIONS]",
                  .summary = "Apply the edits, in place or to copies.",
                  .examples = {"unspill fix --work-group-size 256 sha1.cl",
                               "unspill fix --output-dir build/kernels kernels/",
                               "unspill fix --stdin-name blur.cl - < blur.cl"}};
  addBatchOptions(command, *options);
  addFormatOption(command, *options);
  addExportOption(command, *options);
  command.options.push_back({"--output-dir", "DIR",
                             "Leave the inputs alone, and write all of them, fixed, under DIR.",
                             [options](const std::string &path) {
                               if (path.empty())
                                 throw std::runtime_error("--output-dir needs a directory");
                               options->outputDir = path;
                             }});
  auto verified = std::make_shared<VerifiedFix>(command);
  command.run = [options, verified](const Arguments &arguments) {
    options->take(arguments);
    return fix(*options, *verified);
  };
  return command;
}

} // namespace unspill::cli
