// Runs two versions of a tree's kernels against each other.
#pragma once

#include "device/Build.h"
#include "device/Coverage.h"
#include "device/DerivedLaunches.h"
#include "device/KernelCode.h"
#include "device/Trial.h"
#include "device/cuda/Applications.h"

#include <span>

namespace unspill::device {

struct Versions {
  Files before;
  Files after;
};

/// A kernel of one build, in both versions.
struct KernelPair {
  std::string name;
  KernelCode code;
  bool isChanged = true;
  /// For a CUDA kernel, one that holds only its name if the application was seen to launch it.
  std::vector<Launch> launches;
};

struct BuildPair {
  Code before;
  Code after;
  std::vector<KernelPair> kernels;
};

struct KernelVerdict {
  std::string path;
  std::string name;
  Status status = Status::NotRun;
  /// The kernel and the functions that it reaches.
  std::set<std::string> functions;
  /// All the files of its builds.
  std::set<std::string> files;
  Outcomes outcomes;
  /// Another kernel's rewrite gave it other inputs, so it might pass without that one.
  bool isSpoiledByAnother = false;
};

/// Adds a kernel of a CUDA build to `kernels`, or the build to a kernel that is there.
void watch(std::vector<WatchedKernel> &kernels, const Build &build, const KernelPair &kernel);

class Verifier {
public:
  explicit Verifier(TrialOptions given) : options(std::move(given)), applications(options) {}

  BuildPair pair(const Build &build, const Versions &versions);

  /// Judges the kernels that differ and, with `evenUnchanged`, all others that have a launch.
  /// A kernel passes if a launch passed, none spoke against it, and its rewritten branches ran.
  std::vector<KernelVerdict> verify(std::span<const Build> builds, const Versions &versions,
                                    bool evenUnchanged = false);

  /// Opens the OpenCL device at the first call. Throws if it cannot.
  Runner &runner();
  /// Of those on which something has run.
  std::string deviceNames() const;

  const TrialOptions options;
  Assembler assembler;
  Applications applications;

private:
  /// A kernel in one build.
  struct Subject {
    const Build &build;
    const BuildPair &pair;
    const KernelPair &kernel;
    const Probe &probe;
  };

  struct Run {
    Outcome outcome;
    /// Whether the original ran, so that other launches may be derived from this one.
    bool isUsable = false;
    /// What the probe answered.
    Reply marked;
  };

  /// All that is known of a kernel so far.
  struct Findings {
    KernelVerdict verdict;
    Coverage coverage;
    std::string probeError;
  };

  Run judge(const Subject &subject, const Launch &launch, std::optional<Simulation> simulated);
  const Run &runOnce(const Subject &subject, const Launch &launch, bool isDerived);
  void runLaunches(const Subject &subject, Findings &findings);
  void runDerived(const Subject &subject, std::vector<DerivedLaunch> seeds, Findings &findings);
  static KernelVerdict conclude(Findings findings);

  std::optional<Runner> device;
  std::map<std::string, Run> known;
};

} // namespace unspill::device
