#include "device/cuda/Applications.h"

#include <llvm/ADT/STLExtras.h>

namespace unspill::device {
namespace {

void addTimes(Experiment &experiment, const Files &after, ApplicationVerdict &verdict) {
  if (decisiveOf(verdict.outcomes).status != Status::Passed)
    return;
  for (const std::string &signature : verdict.signatures) {
    const Experiment::Times times = experiment.time(signature, {experiment.original, after});
    if (times)
      verdict.times[signature] = *times;
    if (const Outcome outcome = afterRace({Status::Passed, "the results agree"}, times);
        outcome.status != Status::Passed)
      verdict.outcomes.emplace_back(signature, outcome);
  }
}

} // namespace

Experiment Applications::experiment(std::vector<WatchedKernel> kernels, Files original) {
  const std::shared_ptr<const RecordedApplication> application = kernels.front().application;
  Rerunner &rerunner = rerunners.try_emplace(application->root, application, options).first->second;
  return {rerunner, std::move(kernels), std::move(original)};
}

std::vector<ApplicationVerdict> Applications::verify(const std::vector<WatchedKernel> &kernels,
                                                     const Files &before, const Files &after,
                                                     bool times) {
  std::vector<ApplicationVerdict> verdicts(kernels.size());
  std::map<std::string, std::vector<std::size_t>> byRoot;
  for (auto [index, kernel] : llvm::enumerate(kernels))
    if (kernel.application)
      byRoot[kernel.application->root].push_back(index);
    else
      verdicts[index].outcomes.push_back(
          {"", {Status::NotRun, "it has no launch; run 'unspill record' on its CUDA application"}});
  for (const std::vector<std::size_t> &indices : llvm::make_second_range(byRoot)) {
    std::vector<WatchedKernel> own;
    own.reserve(indices.size());
    for (std::size_t index : indices)
      own.push_back(kernels[index]);
    Experiment current = experiment(std::move(own), before);
    for (auto [index, judgement] : llvm::zip(indices, judge(current, after, options.tolerance))) {
      verdicts[index] = {std::move(judgement)};
      if (times && kernels[index].isChanged)
        addTimes(current, after, verdicts[index]);
    }
  }
  return verdicts;
}

std::string Applications::deviceName() const {
  for (const Rerunner &rerunner : llvm::make_second_range(rerunners))
    if (!rerunner.deviceName().empty())
      return rerunner.deviceName();
  return {};
}

} // namespace unspill::device
