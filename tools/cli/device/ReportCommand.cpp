#include "Batch.h"
#include "Commands.h"
#include "Patch.h"
#include "Terminal.h"
#include "WriteFiles.h"
#include "device/AmdResources.h"
#include "device/Report.h"
#include "device/Subjects.h"
#include "device/Timings.h"
#include "launch/Encoding.h"
#include "launch/Errors.h"

namespace unspill::cli {
namespace {

using namespace device;

struct ReportOptions {
  TrialOptions trial;
  std::string processor = "gfx906";
  bool usesDevice = true;
  void (*print)(const Report &, llvm::raw_ostream &) = nullptr;
  std::string output = "-";
};

class Reporter {
public:
  Reporter(const Options &options, const ReportOptions &own)
      : options(options), own(own), batch(options, nullptr), verifier(own.trial),
        subjects(findSubjects(batch.plan, options)), versions(versionsOf(subjects, batch.changes)) {
  }

  Report collect() {
    for (const Build &build : subjects.builds)
      pairs.push_back(verifier.pair(build, versions));
    compileForAmd();
    openDevice();
    if (amd.empty() && report.device.empty() && !pairs.empty())
      batch.fail({{}, "there is neither AMD's compiler nor a device to report from"});
    for (const SourceFile *input : batch.plan.inputs)
      if (input->problem.empty())
        report.files.push_back(describe(*input));
    return report;
  }

  bool hasFailed() const { return !batch.errors.empty(); }

private:
  void warn(const std::string &path, const std::string &text) {
    printMessage(llvm::errs(), Severity::Warning, {{path}, text});
  }

  void compileForAmd() {
    if (std::string problem = amdToolchainProblem(); !problem.empty())
      return warn("", problem);
    std::vector<const Code *> codes;
    for (const BuildPair &pair : pairs)
      for (const Code *code : {&pair.before, &pair.after})
        if (!pair.kernels.empty() && amd.try_emplace(*code).second)
          codes.push_back(code);
    Progress progress(codes.size(), !options.quiet);
    std::size_t done = 0;
    runInWorkers(
        codes.size(), options.limits,
        [&](std::size_t index) {
          try {
            return encode(Reply{.kernels = amdResources(*codes[index], own.processor)});
          } catch (const std::exception &error) {
            return encode(Reply{.error = explain(error)});
          }
        },
        [&](std::size_t index, const TaskOutcome &outcome) {
          amd[*codes[index]] = outcome.fault.empty() ? decode<Reply>(outcome.output)
                                                     : Reply{"the compiler " + outcome.fault};
          progress.show(++done);
        });
  }

  void openDevice() {
    try {
      if (own.usesDevice)
        report.device = verifier.runner().deviceName();
    } catch (const std::exception &) {
      // The report needs no device, unless one was asked for.
      if (!own.trial.device.empty())
        throw;
    }
  }

  const Reply &fromDriver(const Code &code) {
    if (!driver.contains(code))
      driver[code] = verifier.runner().ask({.action = Action::Build, .codes = {code}},
                                           Seconds(own.trial.timeoutSeconds));
    return driver[code];
  }

  void addUsage(KernelReport &kernel, const std::string &path, const std::string &compiler,
                const Reply &before, const Reply &after) {
    if (std::string error = before.error.empty() ? after.error : before.error; !error.empty())
      batch.fail({{path}, "no figures from " + compiler + ": " + error});
    auto figuresIn = [&](const Reply &reply) {
      auto found = std::ranges::find(reply.kernels, kernel.name, &Resources::kernel);
      if (found != reply.kernels.end())
        return *found;
      return Resources{.whyUnknown = reply.error.empty()
                                         ? "this compiler's build has no such kernel"
                                         : "the program does not build"};
    };
    kernel.usages.push_back({compiler, figuresIn(before), figuresIn(after)});
  }

  /// A rewrite that gives other results has no speed to speak of.
  void measure(KernelReport &kernel, const BuildPair &pair, std::span<const Launch> launches) {
    Measurement sum{.isTooShort = true};
    for (const Launch &launch : launches) {
      Trial trial(verifier.runner(), own.trial, pair.before, launch);
      Outcome outcome = trial.compare(pair.after);
      if (outcome.status != Status::Passed)
        kernel.note = outcome.text;
      if (outcome.status == Status::Failed)
        return;
      if (auto timings = outcome.status == Status::Passed ? trial.time({pair.before, pair.after})
                                                          : std::nullopt) {
        sum.secondsBefore += timings->front().seconds;
        sum.secondsAfter += timings->back().seconds;
        sum.isTooShort &=
            timings->front().seconds < shortestTimedSeconds(verifier.runner().isGpu());
      }
    }
    if (sum.secondsBefore > 0 && sum.secondsAfter > 0) {
      kernel.measurement = sum;
      kernel.note.clear();
    }
  }

  KernelReport describe(const std::string &path, const Build &build, const BuildPair &pair,
                        const KernelPair &subject) {
    KernelReport kernel{subject.name, describeOptions(build), subject.isChanged};
    if (!amd.empty())
      addUsage(kernel, path, "AMD " + own.processor, amd.at(pair.before), amd.at(pair.after));
    // A CPU's driver has little to say, so it is asked only about what changed.
    if (!report.device.empty() && (subject.isChanged || verifier.runner().isGpu() || amd.empty())) {
      addUsage(kernel, path, report.device, fromDriver(pair.before), fromDriver(pair.after));
      if (subject.isChanged)
        measure(kernel, pair, subject.launches);
    }
    return kernel;
  }

  FileReport describe(const SourceFile &input) {
    FileReport file{input.path};
    std::string before = contentsIn(versions.before, input.realPath),
                after = contentsIn(versions.after, input.realPath);
    llvm::raw_string_ostream diff(file.diff);
    if (before != after)
      printPatch(diff, input.path, before, after);

    std::string path = shortPath(input.realPath);
    std::set<std::pair<std::string, std::string>> seen;
    std::set<std::string> builds;
    for (auto [build, pair] : llvm::zip(subjects.builds, pairs))
      for (const KernelPair &kernel : pair.kernels)
        if (kernel.code.path == path && seen.emplace(kernel.name, describeOptions(build)).second) {
          file.kernels.push_back(describe(input.path, build, pair, kernel));
          builds.insert(file.kernels.back().build);
        }
    if (file.kernels.empty())
      file.note =
          llvm::any_of(subjects.builds,
                       [&](const Build &build) { return build.files.contains(input.realPath); })
              ? "no build finds a kernel in it"
              : "no build uses it";
    if (builds.size() == 1)
      for (KernelReport &kernel : file.kernels)
        kernel.build.clear();
    std::ranges::stable_sort(file.kernels, {}, &KernelReport::name);
    return file;
  }

  const Options &options;
  const ReportOptions &own;
  Batch batch;
  Verifier verifier;
  Subjects subjects;
  Versions versions;
  std::vector<BuildPair> pairs;
  std::map<Code, Reply> amd, driver;
  Report report;
};

} // namespace

Command reportCommand() {
  auto options = std::make_shared<Options>();
  auto own = std::make_shared<ReportOptions>();
  Command command{
      .name = "report",
      .operands = "PATH... [-- BUILD OPTIONS]",
      .summary = "Show scratch, registers and __local per kernel, before and after.",
      .examples = {"unspill report kernels/", "unspill report -o report.html kernels/",
                   "unspill report --format json --amd-gpu gfx1030 --no-device blur.cl"}};
  addBatchOptions(command, *options);
  addTrialOptions(command, own->trial);
  std::erase_if(command.options,
                [](const Option &option) { return option.name == "--no-oclgrind"; });
  static constexpr std::string_view formats[] = {"text", "json", "html"};
  static constexpr decltype(own->print) printers[] = {printTable, printJson, printPage};
  llvm::append_values(
      command.options,
      Option{.name = "--format",
             .value = "text|json|html",
             .help = "Default: by the extension of --output, else text.",
             .set =
                 [own](const std::string &name) {
                   own->print = printers[optionValue("--format", name).asChoice(formats)];
                 },
             .choices = {std::begin(formats), std::end(formats)}},
      Option{"--output", "FILE", "Write the report here instead of printing it.",
             [own](const std::string &path) { own->output = path; }, "-o"},
      Option{"--amd-gpu", "NAME",
             "The processor that Clang compiles for. Default: " + own->processor + ".",
             [own](const std::string &name) { own->processor = name; }},
      Option{"--no-device", "", "Ask no driver and time nothing.",
             [own](const std::string &) { own->usesDevice = false; }});
  command.run = [options, own](const Arguments &arguments) {
    options->take(arguments);
    if (!own->print)
      own->print = own->output.ends_with(".html")   ? printPage
                   : own->output.ends_with(".json") ? printJson
                                                    : printTable;
    Reporter reporter(*options, *own);
    std::string text;
    llvm::raw_string_ostream out(text);
    own->print(reporter.collect(), out);
    writeOutput(own->output, text);
    return reporter.hasFailed() ? Failure : Success;
  };
  return command;
}

} // namespace unspill::cli
