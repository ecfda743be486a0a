#include "device/Verifier.h"

#include "launch/Encoding.h"

#include <llvm/ADT/STLExtras.h>

namespace unspill::device {
namespace {

constexpr std::size_t longestOptions = 60;

std::string describe(const Launch &launch, const Build &build) {
  std::string options = describeOptions(build);
  if (options.size() > longestOptions)
    options.replace(longestOptions - 3, std::string::npos, "...");
  return describeSizes(launch) + (options.empty() ? "" : ", " + options);
}

void conclude(KernelVerdict &verdict) {
  std::set<Status> statuses;
  for (const auto &[launch, outcome] : verdict.outcomes)
    if (outcome.status != Status::NotRun)
      statuses.insert(outcome.status);
  verdict.status = statuses.empty() ? Status::NotRun : *statuses.rbegin();
  if (verdict.outcomes.empty())
    verdict.outcomes.push_back({"",
                                {Status::NotRun, "it has no launch; run 'unspill record' on its "
                                                 "application, or add one to the rules file"}});
}

} // namespace

Runner &Verifier::runner() { return device ? *device : device.emplace(options.device); }

BuildPair Verifier::pair(const Build &build, const Versions &versions) {
  BuildPair pair{assembler.assemble(build, versions.before),
                 assembler.assemble(build, versions.after)};
  KernelCodes before = kernelsOf(pair.before);
  KernelCodes after = pair.before == pair.after ? before : kernelsOf(pair.after);
  // A kernel that the host launched may be one that only its driver sees.
  std::string path = build.files.empty() ? "" : shortPath(*build.files.begin());
  for (const Launch &launch : build.recordedLaunches)
    before.try_emplace(launch.kernel,
                       KernelCode{path, pair.before.source, {{launch.kernel, path}}});
  for (const auto &[name, code] : before) {
    auto counterpart = after.find(name);
    bool isSame = counterpart != after.end() && counterpart->second.fingerprint == code.fingerprint;
    KernelPair &kernel =
        pair.kernels.emplace_back(name, code, !isSame && pair.before != pair.after);
    for (const Launch &launch :
         llvm::concat<const Launch>(build.recordedLaunches, build.statedLaunches))
      if (launch.kernel == name)
        kernel.launches.push_back(launch);
  }
  return pair;
}

Outcome Verifier::verify(const BuildPair &pair, const Launch &launch) {
  std::string key = encode(Request{.codes = {pair.before, pair.after}, .launch = launch});
  if (!known.contains(key))
    known[key] = Trial(runner(), options, pair.before, launch).verify(pair.after);
  return known[key];
}

std::vector<KernelVerdict> Verifier::verify(std::span<const Build> builds, const Versions &versions,
                                            bool evenUnchanged) {
  auto differs = [&](const std::string &path) {
    return versions.before.contains(path) || versions.after.contains(path);
  };
  std::map<std::pair<std::string, std::string>, KernelVerdict> verdicts;
  for (const Build &build : builds) {
    if (llvm::none_of(build.files, differs))
      continue;
    BuildPair codes = pair(build, versions);
    for (const KernelPair &kernel : codes.kernels) {
      if (!kernel.isChanged && (!evenUnchanged || kernel.launches.empty()))
        continue;
      KernelVerdict &verdict =
          verdicts.try_emplace({kernel.code.path, kernel.name}, kernel.code.path, kernel.name)
              .first->second;
      for (const auto &[function, path] : kernel.code.functions)
        verdict.functions.insert(function);
      verdict.files.insert(build.files.begin(), build.files.end());
      for (const Launch &launch : kernel.launches)
        verdict.outcomes.emplace_back(describe(launch, build), verify(codes, launch));
    }
  }
  std::vector<KernelVerdict> all;
  for (KernelVerdict &verdict : llvm::make_second_range(verdicts)) {
    conclude(verdict);
    all.push_back(std::move(verdict));
  }
  return all;
}

} // namespace unspill::device
