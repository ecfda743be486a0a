#include "Batch.h"
#include "Commands.h"
#include "Terminal.h"
#include "device/Subjects.h"
#include "device/Verdicts.h"

#include <filesystem>

namespace unspill::cli {
namespace {

namespace fs = std::filesystem;
using namespace device;

/// The files of the builds, as they are under `rewritten`. Beside a single file, only headers
/// count.
Files counterparts(const Subjects &subjects, const fs::path &original, const fs::path &rewritten) {
  bool isTree = fs::is_directory(original);
  if (isTree != fs::is_directory(rewritten) && fs::exists(rewritten))
    throw std::runtime_error("ORIGINAL and REWRITTEN must be two files or two directories");
  if (!fs::exists(rewritten))
    throw std::runtime_error("there is no '" + rewritten.string() + "'");
  auto rootOf = [&](const fs::path &path) {
    return isTree ? fs::path(realPath(path)) : fs::path(realPath(path)).parent_path();
  };
  Files files;
  for (const Build &build : subjects.builds)
    for (const std::string &path : isTree ? build.files : build.headers) {
      fs::path other = rootOf(rewritten) / shortPath(path, rootOf(original));
      if (fs::is_regular_file(other) && contentsIn({}, other) != contentsIn({}, path))
        files[path] = contentsIn({}, other);
    }
  if (!isTree)
    files[realPath(original)] = contentsIn({}, rewritten);
  return files;
}

int verifyPair(Options options, Verifier &verifier) {
  std::string original = options.paths[0], rewritten = options.paths[1];
  options.paths = {original};
  Sources sources;
  Plan plan = planJobs(options, sources);
  if (!reportPlan(plan))
    return Failure;
  Subjects subjects = findSubjects(plan, options);
  Files after = counterparts(subjects, original, rewritten);
  bool isTree = fs::is_directory(original);
  std::vector<KernelVerdict> verdicts = verifier.verify(subjects.builds, {.after = after}, !isTree);
  if (verdicts.empty() && !isTree)
    throw std::runtime_error(
        "no kernel of '" + original +
        "' has a launch; run 'unspill record' on its application, or add one to the rules file");
  printVerdicts(llvm::outs(), verdicts, verifier, options.quiet);
  return statusOf(verdicts);
}

int verifyFix(const Options &options, Verifier &verifier) {
  Batch batch(options, nullptr);
  Subjects subjects = findSubjects(batch.plan, options);
  Versions versions = versionsOf(subjects, batch.changes);
  for (const auto &[path, bytes] : versions.before)
    if (!options.quiet)
      printMessage(llvm::outs(), Severity::Note,
                   {{shortPath(path)},
                    "changed since it was recorded, so the recorded version is the original"});
  std::vector<KernelVerdict> verdicts = verifier.verify(subjects.builds, versions);
  if (!verdicts.empty())
    printVerdicts(llvm::outs(), verdicts, verifier, options.quiet);
  else if (!options.quiet && batch.errors.empty())
    llvm::outs() << "nothing to verify: no kernel is rewritten\n";
  return batch.errors.empty() ? statusOf(verdicts) : Failure;
}

} // namespace

Command verifyCommand() {
  auto options = std::make_shared<Options>();
  auto trial = std::make_shared<TrialOptions>();
  Command command{.name = "verify",
                  .operands = "ORIGINAL [REWRITTEN] [-- BUILD OPTIONS]",
                  .summary = "Run kernels and their rewrites on a device, and compare.",
                  .examples = {"unspill verify kernels/", "unspill verify blur.cl blur-by-hand.cl",
                               "unspill verify --device pocl kernels/ build/kernels/",
                               "unspill verify --build make main.cu"}};
  addBatchOptions(command, *options);
  addTrialOptions(command, *trial);
  command.run = [options, trial](const Arguments &arguments) {
    if (arguments.operands.empty() || arguments.operands.size() > 2)
      throw std::runtime_error("verify takes an original file or directory and, unless it is to be "
                               "compared with what 'fix' makes of it, a rewritten one");
    options->take(arguments);
    Verifier verifier(*trial);
    return options->paths.size() == 2 ? verifyPair(*options, verifier)
                                      : verifyFix(*options, verifier);
  };
  return command;
}

} // namespace unspill::cli
