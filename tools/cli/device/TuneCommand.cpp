#include "Commands.h"
#include "Terminal.h"
#include "device/RecordedRules.h"
#include "device/Subjects.h"
#include "device/Timings.h"
#include "device/TunedRules.h"
#include "device/Tuner.h"
#include "unspill/SettingTable.h"

#include <cmath>

namespace unspill::cli {
namespace {

using namespace device;
using llvm::formatv;

/// The one preset that is not only for GPUs.
constexpr llvm::StringRef cpuPreset = "no-local";

/// The default budgets. Each candidate for a CUDA kernel takes a build and runs of its application.
constexpr unsigned secondsPerKernel = 20;
constexpr unsigned secondsPerCudaKernel = 180;

struct TuneOptions {
  TrialOptions trial{.timeoutSeconds = 30};
  std::optional<unsigned> budget;
  std::set<std::string> kernels;
  bool saves = true;
};

/// A kernel that has a launch.
struct Target {
  std::string path;
  std::string name;
  std::vector<Build> builds;
  std::vector<Job> jobs;
  /// It and the helpers that it reaches, each with its file.
  std::map<std::string, std::string> functions;
  /// The helpers that other kernels reach too. The rest are tuned with it.
  std::set<std::string> shared;
  Tuning tuning;
};

class Session {
public:
  Session(const Options &options, const TuneOptions &own)
      : options(options), own(own), plan(planJobs(options, sources)), verifier(own.trial) {}

  int run() {
    bool isClean = reportPlan(plan);
    findTargets();
    for (Target &target : targets)
      tune(target);
    // Where the original won, its helpers stay as they are for their other callers too.
    for (bool isSettled = false; !isSettled;) {
      isSettled = true;
      for (Target &target : targets)
        if (const Candidate &winner = target.tuning.winner;
            !winner.files.empty() && !target.shared.empty() &&
            rewriter(target)({winner.variation}).front() != winner.files) {
          tune(target);
          isSettled = false;
        }
    }
    warnOfCpu();
    std::set<std::string> saved;
    for (const Target &target : targets)
      if (!target.tuning.obstacle.empty())
        isClean = false;
      else if (own.saves && !target.tuning.isTooShort)
        saved.insert(save(target));
    saved.erase("");
    if (!saved.empty() && !options.quiet)
      llvm::outs() << "saved in " << printable(llvm::join(saved, ", "))
                   << "; 'unspill fix' applies the winners\n";
    return isClean ? Success : Failure;
  }

private:
  void warnOfCpu() {
    for (const Target &target : targets)
      if (const std::string &preset = target.jobs.front().rules->target();
          own.saves && !target.tuning.tried.empty() && preset != cpuPreset && !target.tuning.isGpu)
        return printMessage(
            llvm::errs(), Severity::Warning,
            {{},
             formatv("these times are a CPU's, and the target '{0}' is a GPU, where other settings "
                     "win; tune on that GPU before you commit the saved winners, or use --dry-run "
                     "or --target {1}",
                     preset, cpuPreset)});
  }

  void findTargets() {
    std::map<std::pair<std::string, std::string>, Target> found;
    std::map<std::pair<std::string, std::string>, std::set<std::string>> callers;
    for (const Build &build : findSubjects(plan, options).builds) {
      if (build.recordedLaunches.empty() && build.statedLaunches.empty() && !build.application)
        continue;
      for (const KernelPair &kernel : verifier.pair(build, {}).kernels) {
        for (const auto &[function, path] : kernel.code.functions)
          callers[{path, function}].insert(kernel.name);
        if (kernel.launches.empty() || (!own.kernels.empty() && !own.kernels.contains(kernel.name)))
          continue;
        Target &target =
            found.try_emplace({kernel.code.path, kernel.name}, kernel.code.path, kernel.name)
                .first->second;
        target.builds.push_back(build);
        target.functions.insert(kernel.code.functions.begin(), kernel.code.functions.end());
      }
    }
    for (Target &target : llvm::make_second_range(found)) {
      std::set<std::string> paths;
      for (const auto &[function, path] : target.functions) {
        paths.insert(realPath(path));
        if (function != target.name && callers[{path, function}].size() > 1)
          target.shared.insert(function);
      }
      auto defines = [&](const Piece &piece) {
        return piece.editable && paths.contains(realPath(piece.path));
      };
      llvm::copy_if(plan.jobs, std::back_inserter(target.jobs),
                    [&](const Job &job) { return llvm::any_of(job.program.pieces, defines); });
      if (!target.jobs.empty())
        targets.push_back(std::move(target));
    }
    for (const std::string &name : own.kernels)
      if (std::ranges::find(targets, name, &Target::name) == targets.end())
        throw std::runtime_error("no input has a kernel named '" + name + "' with a launch");
    if (targets.empty() && plan.errors.empty())
      throw std::runtime_error("no kernel has a launch; run 'unspill record' on the application, "
                               "or add launches to the rules file");
  }

  /// Other kernels are left alone, which keeps the candidates quick to make and to build.
  std::shared_ptr<const Rules> rulesFor(const Target &target, const Rules &inForce,
                                        const Variation &variation) const {
    std::string yaml = "only: [none]\noverrides:\n";
    for (const auto &[function, path] : target.functions) {
      Variation settings = target.shared.contains(function) ? Variation() : variation;
      settings.try_emplace("only", findSetting("only")->print(inForce.settings(path, function)));
      settings["kernels"] = yamlString(function);
      if (!target.shared.contains(function) || !frozen.contains(function))
        yaml += "  - {" + describe(settings) + "}\n";
    }
    auto rules = std::make_shared<Rules>(inForce);
    rules->add(RulesValue::parse(yaml, ""));
    return rules;
  }

  Seconds budgetOf(const Target &target) const {
    return Seconds(own.budget.value_or(target.builds.front().application ? secondsPerCudaKernel
                                                                         : secondsPerKernel));
  }

  /// A candidate that is slow to make must not take the others' time. The first sets the measure.
  Rewriter rewriter(const Target &target) {
    return [this, &target, limits = options.limits,
            isFirst = true](const std::vector<Variation> &variations) mutable {
      std::vector<std::vector<Job>> variants;
      for (const Variation &variation : variations)
        for (Job &job : variants.emplace_back(target.jobs))
          job.rules = rulesFor(target, *job.rules, variation);
      auto start = Clock::now();
      std::vector<Files> versions = rewrite(variants, plan, sources, limits);
      if (std::exchange(isFirst, false))
        limits.seconds = std::ceil(std::max(
            {1.0, budgetOf(target).count() / 10, 3 * Seconds(Clock::now() - start).count()}));
      return versions;
    };
  }

  void tune(Target &target) {
    const Job &job = target.jobs.front();
    Settings settings = job.rules->settings(target.path, target.name);
    if (!settings.workGroupSize && job.program.workGroupSizes.contains(target.name))
      settings.workGroupSize = job.program.workGroupSizes.at(target.name);
    auto start = Clock::now();
    target.tuning = device::tune(target.name, target.builds, roundsFor(settings, *job.rules),
                                 rewriter(target), verifier, budgetOf(target));
    if (!target.tuning.obstacle.empty())
      return printMessage(
          llvm::errs(), Severity::Error,
          {{target.path}, "cannot tune '" + target.name + "': " + target.tuning.obstacle});
    if (target.tuning.winner.files.empty() && !target.tuning.tried.empty())
      frozen.insert(target.shared.begin(), target.shared.end());
    print(target, Clock::now() - start);
  }

  void print(const Target &target, Seconds spent) {
    const Tuning &tuning = target.tuning;
    llvm::raw_ostream &out = llvm::outs();
    printStyled(out, "1", printable(target.path + ": " + target.name + ": "));
    if (tuning.isTooShort)
      out << formatv("not tuned: its launches are too short to time on {0} ({1:f3} ms at most); "
                     "give it one of {2:f3} ms or more\n",
                     printable(tuning.device), tuning.originalSeconds * 1e3,
                     shortestTimedSeconds(tuning.isGpu) * 1e3);
    else if (tuning.tried.empty())
      out << "no rule changes it\n";
    else
      out << formatv("{0} on {1} (original {2:f3} ms; {3} in {4:f1} s{5})\n",
                     tuning.winner.files.empty() ? "the original wins"
                                                 : formatv("{0:f2}x", tuning.winner.speedUp).str(),
                     printable(tuning.device), tuning.originalSeconds * 1e3,
                     countOf(tuning.tried.size(), "candidate"), spent.count(),
                     tuning.ranOutOfTime ? ", stopped by --budget" : "");
    for (const Candidate &candidate : tuning.tried) {
      if (options.quiet)
        break;
      out << (candidate.files == tuning.winner.files ? "  * " : "    ");
      if (candidate.problem.empty())
        out << formatv("{0,7:f2}x  {1}\n", candidate.speedUp, describe(candidate.variation));
      else
        out << formatv(" dropped  {0}: {1}\n", describe(candidate.variation),
                       printable(candidate.problem));
    }
    out.flush();
  }

  /// Saves what was given on the command line too, so that a plain `fix` makes the same code.
  std::string save(const Target &target) {
    const Job &job = target.jobs.front();
    const Candidate &winner = target.tuning.winner;
    TunedKernel kernel{.functions = {target.name}, .comment = target.tuning.device};
    kernel.files = {target.path};
    for (const auto &[function, path] : target.functions) {
      if (function == target.name || (target.shared.contains(function) && !winner.files.empty()))
        continue;
      kernel.functions.push_back(function);
      if (!llvm::is_contained(kernel.files, shortPath(path)))
        kernel.files.push_back(shortPath(path));
    }
    if (!winner.files.empty()) {
      RulesFiles files = findRulesFiles(target.path);
      files.tuned.clear();
      kernel.settings =
          difference(Rules::load(files).settings(target.path, target.name),
                     vary(job.rules->settings(target.path, target.name), winner.variation));
      kernel.comment.insert(0, formatv("{0:f2}x on ", winner.speedUp).str());
    } else if (!target.tuning.tried.empty()) {
      kernel.settings = noRules;
      kernel.comment.insert(0, "no rewrite was faster on ");
    }
    return saveTuned(kernel);
  }

  const Options &options;
  const TuneOptions &own;
  Sources sources;
  Plan plan;
  Verifier verifier;
  std::vector<Target> targets;
  /// Shared helpers that no rule may touch.
  std::set<std::string> frozen;
};

} // namespace

Command tuneCommand() {
  auto options = std::make_shared<Options>();
  auto own = std::make_shared<TuneOptions>();
  options->untuned = true;
  Command command{.name = "tune",
                  .operands = "PATH... [-- BUILD OPTIONS]",
                  .summary = "Time the candidate rewrites on a device, and keep the fastest.",
                  .examples = {"unspill tune kernels/",
                               "unspill tune --kernel blur --work-group-size 16,16 filters.cl",
                               "unspill tune --build make main.cu"}};
  addBatchOptions(command, *options);
  addTrialOptions(command, own->trial);
  llvm::append_values(command.options,
                      Option{"--kernel", "NAME", "Tune only this kernel. May be repeated.",
                             [own](const std::string &name) { own->kernels.insert(name); }},
                      Option{"--budget", "SECONDS",
                             "Start no new candidate for a kernel after this long. Default: " +
                                 std::to_string(secondsPerKernel) + ", and " +
                                 std::to_string(secondsPerCudaKernel) + " for CUDA.",
                             [own](const std::string &text) {
                               own->budget = optionValue("--budget", text).asUnsigned();
                             }},
                      Option{"--dry-run", "", "Print the results and save nothing.",
                             [own](const std::string &) { own->saves = false; }});
  command.run = [options, own](const Arguments &arguments) {
    options->take(arguments);
    return Session(*options, *own).run();
  };
  return command;
}

} // namespace unspill::cli
