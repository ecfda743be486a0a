// Some kernels of a CUDA application, in their original version and in any number of others.
#pragma once

#include "device/KernelCode.h"
#include "device/cuda/Rerunner.h"

namespace unspill::device {

struct WatchedKernel {
  std::string name;
  KernelCode code;
  bool isChanged = true;
  /// All the files of its builds.
  std::set<std::string> files;
  /// Null if none was recorded.
  std::shared_ptr<const RecordedApplication> application;
};

class Experiment {
public:
  /// Times are per launch, and one for each version.
  using Times = std::optional<std::vector<Timing>>;

  Experiment(Rerunner &rerunner, std::vector<WatchedKernel> kernels, Files original);

  /// The run with that index, in which the kernels' launches are captured.
  const ApplicationRun &capture(const Files &files, unsigned index, bool isUnfused = false);
  /// The same for the original. Throws if it does not build or run.
  const ApplicationRun &captureOriginal(unsigned index, bool isUnfused = false);

  /// Whether the launch ran code that was compiled from the kernel's file as `files` has it.
  bool ranVersion(const Capture &launch, const WatchedKernel &kernel, const Files &files,
                  bool isUnfused = false) const;

  /// Times the instance of a kernel that has this signature, over all its launches in a run.
  /// Nothing if a version fails or does not launch it.
  Times time(const std::string &signature, const std::vector<Files> &versions);

  const std::string &dataFolder() const { return rerunner.dataFolder(); }

  const std::vector<WatchedKernel> kernels;
  const Files original;

private:
  Version versionOf(const Files &files, bool isUnfused) const;
  Errand captureErrand(unsigned index) const;

  Rerunner &rerunner;
};

} // namespace unspill::device
