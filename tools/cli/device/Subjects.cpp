#include "device/Subjects.h"

#include "ResultBytes.h"
#include "Terminal.h"
#include "device/RecordingFolder.h"
#include "device/StatedLaunches.h"
#include "device/cuda/RecordedApplication.h"

#include <cmath>
#include <filesystem>

namespace unspill::cli {
namespace {

using namespace device;

Option numberOption(const std::string &name, const std::string &value, const std::string &help,
                    double &number, double least) {
  return {name, value, help, [=, &number](const std::string &text) {
            number = optionValue(name, text).asDouble();
            if (!(number >= least && number <= 1e6))
              throw std::runtime_error(name + " cannot be " + text);
          }};
}

std::vector<std::string> filesInOrder(const Build &build) {
  std::vector<std::string> paths;
  for (const Segment &segment : build.segments)
    if (!segment.path.empty() && !llvm::StringRef(segment.path).contains("/.unspill/data/"))
      paths.push_back(segment.path + ":" + std::to_string(segment.piece));
  return paths;
}

void addLaunches(Build &build, const Rules &rules, const std::string &path) {
  for (const Launch &launch : statedLaunches(rules, path))
    if (!llvm::is_contained(build.statedLaunches, launch))
      build.statedLaunches.push_back(launch);
}

/// The recording's programs come back as jobs, too.
void addBuild(std::vector<Build> &builds, std::size_t recorded, Build build) {
  bool isKnown = false;
  for (Build &other : std::span(builds).first(recorded))
    if (filesInOrder(other) == filesInOrder(build) &&
        describeOptions(other) == describeOptions(build)) {
      other.statedLaunches = build.statedLaunches;
      isKnown = true;
    }
  if (!isKnown)
    builds.push_back(std::move(build));
}

} // namespace

void addTrialOptions(Command &command, TrialOptions &trial) {
  llvm::append_values(
      command.options,
      Option{"--device", "NAME",
             "The device, by number or, for OpenCL, by a part of its name. Default: the first GPU, "
             "else the first device.",
             [&trial](const std::string &name) { trial.device = name; }},
      Option{"--build", "COMMAND",
             "The shell command that builds a recorded CUDA application. It runs in a copy of the "
             "tree. Default: the one given to 'record'.",
             [&trial](const std::string &text) { trial.buildCommand = text; }},
      numberOption("--tolerance", "ERROR",
                   "The relative error that floating-point results may have; 0 demands equal "
                   "values. Default: 1e-5 for float, 1e-12 for double, 2e-3 for half.",
                   trial.tolerance, 0),
      numberOption("--device-time-limit", "SECONDS",
                   "Take a build or a launch for hung after this long. Default: " +
                       std::to_string(std::lround(trial.timeoutSeconds)) + ".",
                   trial.timeoutSeconds, 0.01),
      Option{"--no-oclgrind", "", "Do not look for races and bad accesses on Oclgrind.",
             [&trial](const std::string &) { trial.useOclgrind = false; }});
}

Subjects findSubjects(const Plan &plan, const Options &options) {
  if (options.readsStdin())
    throw std::runtime_error("running kernels takes files, not standard input");
  std::map<std::string, std::set<std::string>> inputsOfRecording;
  for (const SourceFile *input : plan.inputs)
    if (std::string rules = findRulesFiles(input->path).recording;
        !rules.empty() && input->problem.empty())
      inputsOfRecording[std::filesystem::path(realPathOf(rules)).parent_path()].insert(
          input->realPath);

  Subjects subjects;
  std::map<std::string, std::shared_ptr<const RecordedApplication>> applicationOfInput;
  for (const auto &[folder, inputs] : inputsOfRecording) {
    LoadedRecording loaded = loadRecording(folder, inputs);
    llvm::append_range(subjects.builds, loaded.builds);
    subjects.earlier.merge(loaded.earlier);
    if (const std::shared_ptr<const RecordedApplication> application = loadApplication(folder))
      for (const std::string &input : inputs)
        applicationOfInput[input] = application;
  }
  std::size_t recorded = subjects.builds.size();
  for (const Job &job : plan.jobs)
    for (const BuildOptions &buildOptions : job.program.builds) {
      Build build = makeBuild(job.program, buildOptions);
      // A file that needs its includer is part of that one's builds.
      if (!job.program.inIncluder.empty() && !parses(Assembler().assemble(build, {})))
        continue;
      if (build.language != SourceLanguage::OpenCL) {
        if (build.language == SourceLanguage::Cuda)
          build.application = applicationOfInput[realPathOf(job.path)];
        subjects.builds.push_back(std::move(build));
        continue;
      }
      for (const std::string &path : build.files)
        addLaunches(build, *job.rules, path);
      // A glob may name a file by a link.
      for (const Piece &piece : job.program.pieces)
        addLaunches(build, *job.rules, piece.path);
      addBuild(subjects.builds, recorded, std::move(build));
    }
  return subjects;
}

Files filesAfter(const std::vector<ChangeSet> &changes) {
  Files files;
  for (const ChangeSet &set : changes)
    for (const FileChange &change : set)
      files[change.file->realPath] = change.after;
  return files;
}

Versions versionsOf(const Subjects &subjects, const std::vector<ChangeSet> &changes) {
  Versions versions{subjects.earlier, filesAfter(changes)};
  for (const auto &[path, bytes] : versions.before)
    versions.after.erase(path);
  return versions;
}

std::vector<Files> rewrite(const std::vector<std::vector<Job>> &variants, const Plan &plan,
                           Sources &sources, const WorkerLimits &limits) {
  std::vector<const Job *> jobs;
  for (const std::vector<Job> &variant : variants)
    llvm::append_range(jobs, llvm::make_pointer_range(variant));
  std::vector<Result> results(jobs.size());
  runInWorkers(
      jobs.size(), limits,
      [&](std::size_t index) {
        return packResult(optimize(jobs[index]->program, *jobs[index]->rules));
      },
      [&](std::size_t index, const TaskOutcome &outcome) {
        if (outcome.fault.empty())
          results[index] = unpackResult(outcome.output);
      });
  std::vector<Files> versions;
  auto result = results.begin();
  for (const std::vector<Job> &variant : variants) {
    EditLedger ledger(sources, plan.inputs);
    for (std::size_t i = 0; i < variant.size(); ++i)
      ledger.admit(std::move(result++->findings));
    versions.push_back(filesAfter(ledger.changes()));
  }
  return versions;
}

bool reportPlan(const Plan &plan) {
  for (const Message &warning : plan.warnings)
    printMessage(llvm::errs(), Severity::Warning, warning);
  for (const Message &error : plan.errors)
    printMessage(llvm::errs(), Severity::Error, error);
  return plan.errors.empty();
}

} // namespace unspill::cli
