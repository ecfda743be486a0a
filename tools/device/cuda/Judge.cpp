#include "device/cuda/Judge.h"

#include "device/cuda/Captures.h"
#include "device/cuda/Symbols.h"

#include <llvm/Support/FormatVariadic.h>

namespace unspill::device {
namespace {

using llvm::formatv;

/// The original runs twice, and this often before a rewrite is said to differ from it.
constexpr unsigned usualRuns = 2;
constexpr unsigned mostRuns = 6;
/// No order of additions is taken to change a sum by more than this, relative to its buffer.
constexpr double grossError = 1e-2;

class Judge {
public:
  Judge(Experiment &experiment, const Files &rewritten, double tolerance)
      : experiment(experiment), rewritten(rewritten), tolerance(tolerance),
        original(experiment.captureOriginal(0)), rewrite(experiment.capture(rewritten, 0)),
        judgements(experiment.kernels.size()) {}

  std::vector<Judgement> run() && {
    if (!rewrite.isBuilt) {
      failAll("the rewritten application " + rewrite.fault);
      return std::move(judgements);
    }
    for (const Capture &launch : original.trace.captures)
      for (auto [kernel, judgement] : llvm::zip(experiment.kernels, judgements))
        if (kernel.name == readSymbol(launch.symbol).name)
          addLaunch({launch, kernel, judgement});
    if (!rewrite.fault.empty() && !hasCulprit)
      failAll("the rewritten application " + rewrite.fault);
    for (auto [kernel, judgement] : llvm::zip(experiment.kernels, judgements))
      addSummary(kernel, judgement);
    return std::move(judgements);
  }

private:
  /// A launch in the original's first run.
  struct Case {
    const Capture &launch;
    const WatchedKernel &kernel;
    Judgement &judgement;
  };

  /// How the original's runs compare with each other on one launch.
  struct Steadiness {
    /// Why nothing can be known, if nothing can.
    std::optional<Outcome> obstacle;
    bool inputsVary = false;
    bool outputsVary = false;
  };

  const Capture *find(const Case &subject, const ApplicationRun &run) const {
    return counterpartOf(subject.launch, original.trace, run.trace);
  }

  static bool isWhole(const Capture *launch) {
    return launch && launch->error.empty() && launch->obstacle.empty();
  }

  Agreement compare(const Case &subject, const Capture &expected, const Capture &actual,
                    std::optional<Yardstick> yardstick = {}) const {
    const KernelCode &code = subject.kernel.code;
    return compareOutputs(
        expected, actual, code, experiment.dataFolder(),
        yardstick.value_or(Yardstick{code.packsBits && tolerance < 0 ? 0 : tolerance}));
  }

  Steadiness steadinessOf(const Case &subject, unsigned runs) {
    Steadiness steadiness;
    for (unsigned index = 1; index < runs && !steadiness.obstacle; ++index) {
      const Capture *again = find(subject, experiment.captureOriginal(index));
      if (!isWhole(again))
        return {Outcome{Status::NotRun, "the original does not make this launch in every run"}};
      const bool isRepeat = haveSameInputs(subject.launch, *again);
      const Agreement agreement = compare(subject, subject.launch, *again);
      steadiness.inputsVary |= !isRepeat;
      steadiness.outputsVary |= agreement.largestError > 0;
      if (agreement.difference.empty())
        continue;
      steadiness.obstacle =
          isRepeat ? Outcome{Status::Unstable,
                             "the original disagrees with itself: " + agreement.difference}
                   : Outcome{Status::NotRun, "the original gives it other inputs in each run, as "
                                             "from a random seed or an earlier kernel's atomics"};
    }
    return steadiness;
  }

  /// nvcc may fuse other multiplications and additions in the two versions. That is the cause of a
  /// difference only if it goes away when nothing is fused, and the rewrite agrees with itself.
  bool differsByFusing(const Case &subject, const Capture *actual) {
    if (actual && haveSameInputs(subject.launch, *actual) &&
        !compare(subject, subject.launch, *actual, Yardstick{tolerance, Scale::Buffer, true})
             .difference.empty())
      return false;
    auto agree = [&](const Capture *one, const Capture *other) {
      return isWhole(one) && isWhole(other) && compare(subject, *one, *other).difference.empty();
    };
    if (actual && !agree(actual, find(subject, experiment.capture(rewritten, 1))))
      return false;
    const Capture *before = find(subject, experiment.capture(experiment.original, 0, true));
    const Capture *after = find(subject, experiment.capture(rewritten, 0, true));
    return agree(before, after) && experiment.ranVersion(*after, subject.kernel, rewritten, true);
  }

  /// A rewrite changes when each thread gets to its atomics, even if the original's runs are alike.
  bool mayDifferByOrder(const Case &subject, const Capture &actual, bool outputsVary) const {
    const Ordering ordering = subject.kernel.code.ordering;
    const Yardstick loose{std::max(tolerance, grossError), Scale::Buffer, /*skipsUntyped=*/true};
    return ordering == Ordering::Anything ||
           ((ordering == Ordering::Rounding || outputsVary) &&
            compare(subject, subject.launch, actual, loose).difference.empty());
  }

  /// `actual` is null if the rewrite did not make the launch.
  Outcome explainDifference(const Case &subject, const Capture *actual, std::string difference) {
    Steadiness steadiness;
    if (rewrite.fault.empty() && !hasCulprit && (!actual || actual->error.empty())) {
      steadiness = steadinessOf(subject, mostRuns);
      if (steadiness.obstacle)
        return *steadiness.obstacle;
      if (differsByFusing(subject, actual))
        return {Status::Passed, "the same when both are built with -fmad=false"};
    }
    const bool isRepeat = actual && haveSameInputs(subject.launch, *actual);
    if (!isRepeat && (hasCulprit || hasDoubt)) {
      subject.judgement.isSpoiledByAnother = true;
      return {Status::NotRun, "an earlier launch has already differed"};
    }
    if (isWhole(actual) && rewrite.fault.empty() &&
        mayDifferByOrder(subject, *actual, steadiness.outputsVary)) {
      hasDoubt = true;
      return {Status::Unstable, "the order of its atomics may be why " + difference};
    }
    hasCulprit = true;
    if (!actual && !rewrite.fault.empty())
      difference = "the rewritten application " + rewrite.fault;
    // The launch that went wrong was not captured.
    if (!isRepeat && !(actual && steadiness.inputsVary))
      failAll("launch " + std::to_string(subject.launch.number) + " of '" + subject.kernel.name +
                  "' is the first that is seen to differ, but its cause is earlier",
              &subject.judgement);
    return {Status::Failed, difference};
  }

  Outcome outcomeOf(const Case &subject) {
    const Capture &launch = subject.launch;
    if (!isWhole(&launch))
      return {Status::NotRun,
              launch.obstacle.empty() ? "the original fails: " + launch.error : launch.obstacle};
    const Capture *actual = find(subject, rewrite);
    if (!experiment.ranVersion(launch, subject.kernel, experiment.original) ||
        (isWhole(actual) && !experiment.ranVersion(*actual, subject.kernel, rewritten)))
      return {Status::NotRun, "the kernel that ran was not compiled from the copy of this file; "
                              "--build must rebuild the program that was recorded"};
    if (const Steadiness steadiness = steadinessOf(subject, usualRuns); steadiness.obstacle) {
      // The rewrite's launch may still fail outright.
      if (!actual || actual->error.empty())
        return *steadiness.obstacle;
    }
    if (!actual)
      return explainDifference(subject, actual, "the rewrite does not make this launch");
    if (!actual->error.empty())
      return explainDifference(subject, actual, "the rewrite fails: " + actual->error);
    if (!actual->obstacle.empty())
      return {Status::NotRun, "in the rewrite, " + actual->obstacle};
    const Agreement agreement = compare(subject, launch, *actual);
    if (!agreement.difference.empty())
      return explainDifference(subject, actual, agreement.difference);
    // What follows may magnify a sum that was added in another order.
    hasDoubt |= agreement.largestError > 0 && subject.kernel.code.ordering != Ordering::Nothing;
    const bool writes = llvm::any_of(launch.regions, std::mem_fn(&Region::isWritten));
    return {writes || !subject.kernel.isChanged ? Status::Passed : Status::NotRun,
            describeAgreement(agreement.largestError, writes)};
  }

  void addLaunch(const Case &subject) {
    const Outcome outcome = outcomeOf(subject);
    Outcomes &outcomes = subject.judgement.outcomes;
    // One launch that speaks against a kernel is enough.
    if (llvm::any_of(outcomes, [&](const auto &earlier) {
          return earlier.second.status > Status::NotRun && earlier.second.status >= outcome.status;
        }))
      return;
    std::string launch = describe(subject.launch);
    // A loop that repeats a launch writes nothing new after the first.
    if (outcome.text == describeAgreement(0, /*changesMemory=*/false) &&
        llvm::is_contained(llvm::make_first_range(outcomes), launch))
      return;
    if (outcome.status == Status::Passed)
      subject.judgement.signatures.insert(readSymbol(subject.launch.symbol).signature);
    else if (outcome.status != Status::NotRun)
      launch += formatv(", launch {0}", subject.launch.number);
    outcomes.emplace_back(launch, outcome);
  }

  void failAll(const std::string &reason, const Judgement *except = nullptr) {
    for (auto [kernel, judgement] : llvm::zip(experiment.kernels, judgements))
      if (kernel.isChanged && &judgement != except && (!judgement.outcomes.empty() || !except))
        judgement.outcomes.push_back({"", {Status::Failed, reason}});
  }

  /// What keeps a kernel from passing even if some launch has.
  static void addSummary(const WatchedKernel &kernel, Judgement &judgement) {
    auto add = [&](const std::string &text) {
      judgement.outcomes.push_back({"", {Status::NotRun, text}});
    };
    const bool hasPassed = decisiveOf(judgement.outcomes).status == Status::Passed;
    if (judgement.outcomes.empty())
      add("the application did not launch it; record a run that does");
    else if (hasPassed && judgement.isSpoiledByAnother)
      add("some of its launches could not be judged");
    else if (hasPassed && judgement.signatures.size() < kernel.code.definitions)
      add(formatv("{0} kernels have this name, and only {1} ran", kernel.code.definitions,
                  judgement.signatures.size()));
  }

  Experiment &experiment;
  const Files &rewritten;
  double tolerance;
  const ApplicationRun &original, &rewrite;
  std::vector<Judgement> judgements;
  /// Whether a launch so far has differed for certain, or perhaps only by the order of atomics.
  bool hasCulprit = false, hasDoubt = false;
};

} // namespace

std::vector<Judgement> judge(Experiment &experiment, const Files &rewritten, double tolerance) {
  return Judge(experiment, rewritten, tolerance).run();
}

} // namespace unspill::device
