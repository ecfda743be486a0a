// An original and its rewrites on one launch.
#pragma once

#include "device/Oclgrind.h"
#include "device/Runner.h"

#include <optional>

namespace unspill::device {

/// A rewrite may take this many times as long as its original before it is taken for hung.
inline constexpr double slowestRewrite = 10;

struct TrialOptions {
  std::string device;
  /// Negative for each type's default.
  double tolerance = -1;
  /// For a build, or for a run of the original. A rewrite also gets a multiple of the original's.
  double timeoutSeconds = 60;
  bool useOclgrind = true;
  /// On a GPU, time a rewrite that has passed, and do not pass it if it is slower.
  bool rejectsSlower = false;
  /// As in Request.
  bool packsBits = false;
  /// The shell command that builds a CUDA application; empty for the one that was recorded.
  std::string buildCommand;
};

/// From the best to the worst.
enum class Status {
  Passed,
  /// Nothing is known about the rewrite.
  NotRun,
  /// It gives the same results, later.
  Slower,
  /// The original disagrees with itself, so nothing can be known.
  Unstable,
  Failed,
};

struct Outcome {
  Status status = Status::NotRun;
  std::string text;
};

/// Each launch in words, and how it went. An entry with no launch is about all of them.
using Outcomes = std::vector<std::pair<std::string, Outcome>>;

/// The worst. A launch that was not run counts only if no other has passed.
Outcome decisiveOf(const Outcomes &outcomes);
/// For results that agree.
std::string describeAgreement(double largestError, bool changesMemory);
/// Turns `passed` into `Slower` if the second of the times, the rewrite's, is.
Outcome afterRace(Outcome passed, const std::optional<std::vector<Timing>> &times);

/// The runner holds one baseline, so a new trial on it ends the one before.
class Trial {
public:
  /// Runs the original, twice. `simulated` is how it went on Oclgrind, if that is known.
  Trial(Runner &runner, const TrialOptions &options, Code original, Launch launch,
        std::optional<Simulation> simulated = {});

  /// Why no rewrite can pass, if none can.
  const std::optional<Outcome> &obstacle() const { return unusable; }
  /// If not, a rewrite that does nothing at all agrees with it.
  bool originalChangesMemory() const { return originalWrites; }

  /// Compares results on the device.
  Outcome compare(const Code &rewrite);
  /// Compares on the device, then looks on Oclgrind for faults that the original does not have.
  Outcome verify(const Code &rewrite);
  /// The codes must have passed `compare`. Returns nothing if one fails all the same.
  std::optional<std::vector<Timing>> time(const std::vector<Code> &codes);
  /// Turns the outcome of a rewrite that has passed into `Slower`, if it is.
  Outcome race(const Code &rewrite, Outcome passed);
  /// See Action::Probe.
  Reply probe(const Code &code, unsigned marks);

private:
  Reply run(const Code &code);
  void testStability(unsigned runs);

  Runner &runner;
  TrialOptions options;
  Code original;
  Launch launch;
  Seconds limit;
  bool originalWrites = false;
  std::optional<Outcome> unusable;
  std::optional<Simulation> simulatedOriginal;
};

} // namespace unspill::device
