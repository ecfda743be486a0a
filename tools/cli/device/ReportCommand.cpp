#include "Batch.h"
#include "Commands.h"
#include "Patch.h"
#include "Terminal.h"
#include "WriteFiles.h"
#include "device/Compilers.h"
#include "device/Report.h"
#include "device/Subjects.h"
#include "device/Timings.h"
#include "device/cuda/RecordedApplication.h"
#include "device/cuda/Symbols.h"

namespace unspill::cli {
namespace {

using namespace device;

struct ReportOptions {
  TrialOptions trial;
  Processors processors;
  bool usesDevice = true;
  void (*print)(const Report &, llvm::raw_ostream &) = nullptr;
  std::string output = "-";
};

bool isOpenCL(const Build &build) { return build.language == SourceLanguage::OpenCL; }

class Reporter {
public:
  Reporter(const Options &options, const ReportOptions &own)
      : options(options), own(own), batch(options, nullptr), verifier(own.trial),
        subjects(findSubjects(batch.plan, options)), versions(versionsOf(subjects, batch.changes)) {
  }

  Report collect() {
    for (const Build &build : subjects.builds)
      pairs.push_back(verifier.pair(build, versions));
    compiled = compile(pairs, own.processors, options);
    // OpenCL's figures can also come from a driver.
    for (const auto &[language, problem] : compiled.problems)
      if (language == SourceLanguage::OpenCL)
        warn("", problem);
      else
        batch.fail({{}, problem});
    if (llvm::any_of(subjects.builds, isOpenCL))
      openDevice();
    if (compiled.problems.contains(SourceLanguage::OpenCL) && !hasDriver)
      batch.fail({{}, "there is neither AMD's compiler nor a device to report from"});
    runApplications();
    report.device = verifier.deviceNames();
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

  /// Times the changed kernels of the CUDA applications whose build command is known.
  void runApplications() {
    std::vector<WatchedKernel> watched;
    for (auto [build, pair] : llvm::zip(subjects.builds, pairs))
      for (const KernelPair &kernel : pair.kernels)
        if (own.usesDevice && build.application && kernel.isChanged &&
            !(build.application->build.empty() && own.trial.buildCommand.empty()))
          watch(watched, build, kernel);
    try {
      for (auto [kernel, verdict] :
           llvm::zip(watched, verifier.applications.verify(watched, versions.before, versions.after,
                                                           /*times=*/true)))
        applicationVerdicts[{kernel.code.path, kernel.name}] = verdict;
    } catch (const std::runtime_error &error) {
      // The report needs no device, unless one was asked for.
      if (!own.trial.buildCommand.empty())
        batch.fail({{}, error.what()});
      else
        warn("", std::string("nothing was timed: ") + error.what());
    }
  }

  void openDevice() {
    try {
      if (own.usesDevice)
        hasDriver = !verifier.runner().deviceName().empty();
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

  void addUsage(KernelReport &kernel, const std::string &signature, const std::string &path,
                const std::string &compiler, const Reply &before, const Reply &after) {
    if (std::string error = before.error.empty() ? after.error : before.error; !error.empty())
      batch.fail({{path}, "no figures from " + compiler + ": " + error});
    auto figuresIn = [&](const Reply &reply) {
      auto found = llvm::find_if(reply.kernels, [&](const Resources &resources) {
        return readSymbol(resources.kernel).signature == signature;
      });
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

  void addDriver(KernelReport &kernel, const std::string &path, const BuildPair &pair,
                 const KernelPair &subject) {
    // A CPU's driver has little to say, so it is asked only about what changed.
    if (!subject.isChanged && !verifier.runner().isGpu() && !kernel.usages.empty())
      return;
    kernel.timedCompiler = verifier.runner().deviceName();
    addUsage(kernel, kernel.name, path, kernel.timedCompiler, fromDriver(pair.before),
             fromDriver(pair.after));
    if (subject.isChanged)
      measure(kernel, pair, subject.launches);
  }

  void addApplication(KernelReport &kernel, const std::string &signature,
                      const KernelPair &subject) const {
    auto verdict = applicationVerdicts.find({subject.code.path, subject.name});
    if (verdict == applicationVerdicts.end() || kernel.usages.empty())
      return;
    kernel.timedCompiler = kernel.usages.front().compiler;
    const Outcome outcome = decisiveOf(verdict->second.outcomes);
    if (auto times = verdict->second.times.find(signature); times != verdict->second.times.end()) {
      const double before = times->second.front().seconds, after = times->second.back().seconds;
      kernel.measurement = {before, after, before < shortestTimedSeconds(/*isGpu=*/true)};
    } else {
      kernel.note = verdict->second.times.empty() ? outcome.text : "no launch of it passed";
    }
  }

  /// What the compiler has made of a kernel: the instances of a template, and its overloads. If it
  /// has made nothing, the kernel stands for itself.
  std::vector<Symbol> instancesOf(const BuildPair &pair, const std::string &name) const {
    std::vector<Symbol> instances;
    if (auto reply = compiled.replies.find(pair.before); reply != compiled.replies.end())
      for (const Resources &resources : reply->second.kernels)
        if (Symbol symbol = readSymbol(resources.kernel); symbol.name == name)
          instances.push_back(std::move(symbol));
    return instances.empty() ? std::vector{readSymbol(name)} : instances;
  }

  void addKernel(FileReport &file, const Build &build, const BuildPair &pair,
                 const KernelPair &subject) {
    file.language = build.language;
    const std::vector<Symbol> instances = instancesOf(pair, subject.name);
    for (const Symbol &instance : instances) {
      const bool isOverloaded = std::ranges::count(instances, instance.title, &Symbol::title) > 1;
      KernelReport &kernel =
          file.kernels.emplace_back(isOverloaded ? instance.signature : instance.title,
                                    describeOptions(build), subject.isChanged);
      if (auto before = compiled.replies.find(pair.before); before != compiled.replies.end())
        addUsage(kernel, instance.signature, file.path, before->second.device, before->second,
                 compiled.replies.at(pair.after));
      if (!isOpenCL(build))
        addApplication(kernel, instance.signature, subject);
      else if (hasDriver)
        addDriver(kernel, file.path, pair, subject);
    }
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
          addKernel(file, build, pair, kernel);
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
  Compiled compiled;
  std::map<Code, Reply> driver;
  /// By the file and the name of each CUDA kernel that has run.
  std::map<std::pair<std::string, std::string>, ApplicationVerdict> applicationVerdicts;
  bool hasDriver = false;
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
             "The processor that Clang compiles for. Default: " + own->processors.amd + ".",
             [own](const std::string &name) { own->processors.amd = name; }},
      Option{"--nvidia-gpu", "NAME",
             "The architecture that nvcc compiles CUDA for, such as sm_90. Default: the build's "
             "first, else nvcc's own.",
             [own](const std::string &name) { own->processors.nvidia = name; }},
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
