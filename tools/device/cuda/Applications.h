// Verifies and times the kernels of recorded CUDA applications.
#pragma once

#include "device/cuda/Judge.h"

namespace unspill::device {

struct ApplicationVerdict : Judgement {
  /// The original's and the rewrite's time for each instance that was timed, by its signature.
  std::map<std::string, std::vector<Timing>> times;
};

class Applications {
public:
  explicit Applications(TrialOptions options) : options(std::move(options)) {}

  /// One for each kernel. With `times`, those that pass are timed, and may turn out slower.
  /// Throws if an original application cannot be built, run or watched.
  std::vector<ApplicationVerdict> verify(const std::vector<WatchedKernel> &kernels,
                                         const Files &before, const Files &after, bool times);

  /// The kernels must have an application, and all the same one.
  Experiment experiment(std::vector<WatchedKernel> kernels, Files original);

  /// Empty until a kernel has run.
  std::string deviceName() const;

private:
  TrialOptions options;
  /// By the root of each.
  std::map<std::string, Rerunner> rerunners;
};

} // namespace unspill::device
