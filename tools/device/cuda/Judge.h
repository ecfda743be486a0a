// Decides, from runs of a whole application, which of its rewritten kernels gave other results.
//
// Two things set this apart from running one launch twice. The application chooses each launch's
// inputs, and need not choose the same in every run. And one wrong kernel spoils the inputs of all
// that come after it, so only the first difference in a run says who is at fault.
#pragma once

#include "device/cuda/Experiment.h"

namespace unspill::device {

struct Judgement {
  Outcomes outcomes;
  /// As in KernelVerdict.
  bool isSpoiledByAnother = false;
  /// The instances that had a launch which passed.
  std::set<std::string> signatures;
};

/// One for each of the experiment's kernels. Throws if the original does not build or run.
std::vector<Judgement> judge(Experiment &experiment, const Files &rewritten, double tolerance);

} // namespace unspill::device
