// Runs two versions of a tree's kernels against each other.
#pragma once

#include "device/Build.h"
#include "device/KernelCode.h"
#include "device/Trial.h"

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
  /// Each launch in words, and how it went. If there was no launch, one entry says so.
  std::vector<std::pair<std::string, Outcome>> outcomes;
};

class Verifier {
public:
  explicit Verifier(TrialOptions options) : options(std::move(options)) {}

  BuildPair pair(const Build &build, const Versions &versions);

  /// Judges the kernels that differ and, with `evenUnchanged`, all others that have a launch.
  /// A kernel passes if a launch passed and none spoke against it.
  std::vector<KernelVerdict> verify(std::span<const Build> builds, const Versions &versions,
                                    bool evenUnchanged = false);

  /// Opens the device at the first call. Throws if it cannot.
  Runner &runner();
  bool hasRun() const { return device.has_value(); }

  const TrialOptions options;
  Assembler assembler;

private:
  Outcome verify(const BuildPair &pair, const Launch &launch);

  std::optional<Runner> device;
  std::map<std::string, Outcome> known;
};

} // namespace unspill::device
