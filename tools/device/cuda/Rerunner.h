// Builds versions of a recorded CUDA application in a copy of its tree, and runs them there.
#pragma once

#include "device/Trial.h"
#include "device/cuda/RecordedApplication.h"
#include "device/cuda/WorkTree.h"

namespace unspill::device {

struct Version {
  /// Written into the copy before the build.
  Files files;
  /// Whether nvcc is told to round every multiplication and addition by itself.
  bool isUnfused = false;

  auto operator<=>(const Version &) const = default;
};

struct Errand {
  /// `captureTask` or `timeTask`.
  std::string_view task;
  /// The kernels to capture.
  std::set<std::string> kernels;
  /// Errands that differ only in this get runs of their own.
  std::string label;

  auto operator<=>(const Errand &) const = default;
};

struct ApplicationRun {
  Trace trace;
  /// Completes "the application ...", if it did not build or did not end as the recorded run did.
  std::string fault;
  bool isBuilt = false;
};

class Rerunner {
public:
  /// Throws if no build command is known.
  Rerunner(std::shared_ptr<const RecordedApplication> application, TrialOptions options);

  /// Builds and runs each version only once for the same errand. Every run starts from the tree as
  /// the build left it. Throws if CUPTI cannot be used.
  const ApplicationRun &run(const Version &version, const Errand &errand);
  /// The same, for a version that must work. Throws with the reason if it does not.
  const ApplicationRun &runOriginal(const Version &version, const Errand &errand);

  /// The folder of the files that captures name.
  const std::string &dataFolder() const { return data.path(); }
  /// Empty until a kernel has run.
  const std::string &deviceName() const { return device; }

private:
  struct Built {
    WorkTree::State state;
    std::string fault;
  };

  const Built &build(const Version &version);
  /// With the paths into the user's tree leading into the copy.
  std::string redirect(std::string text) const;
  Spawn inCopy(std::vector<std::string> command) const;
  std::string lastWords() const;

  std::shared_ptr<const RecordedApplication> application;
  TrialOptions options;
  std::string buildCommand;
  WorkTree tree;
  TemporaryFolder data;
  /// Where builds start: the tree as it was copied, and then as the first build left it.
  WorkTree::State base;
  std::optional<Seconds> firstBuildTime;
  std::map<Version, Built> builds;
  std::map<std::pair<const Built *, Errand>, ApplicationRun> runs;
  std::string device;
};

} // namespace unspill::device
