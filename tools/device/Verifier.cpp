#include "device/Verifier.h"

#include "device/cuda/Symbols.h"
#include "launch/Encoding.h"

#include <llvm/ADT/STLExtras.h>

namespace unspill::device {
namespace {

constexpr std::size_t longestOptions = 60;
/// For one kernel in one build. Each takes seconds.
constexpr std::size_t mostDerivedLaunches = 12;

std::string describe(const Launch &launch, const Build &build) {
  std::string options = describeOptions(build);
  if (options.size() > longestOptions)
    options.replace(longestOptions - 3, std::string::npos, "...");
  return describeSizes(launch) + (options.empty() ? "" : ", " + options);
}

bool speaksAgainst(const KernelVerdict &verdict) {
  return llvm::any_of(verdict.outcomes,
                      [](const auto &entry) { return entry.second.status > Status::NotRun; });
}

} // namespace

Runner &Verifier::runner() { return device ? *device : device.emplace(options.device); }

std::string Verifier::deviceNames() const {
  const std::string openCL = device ? device->deviceName() : "", cuda = applications.deviceName();
  return openCL.empty() || cuda.empty() || openCL == cuda ? std::max(openCL, cuda)
                                                          : openCL + " and " + cuda;
}

void watch(std::vector<WatchedKernel> &kernels, const Build &build, const KernelPair &kernel) {
  auto known = llvm::find_if(kernels, [&](const WatchedKernel &other) {
    return other.name == kernel.name && other.code.path == kernel.code.path;
  });
  if (known == kernels.end()) {
    kernels.push_back({kernel.name, kernel.code, kernel.isChanged, build.files, build.application});
  } else {
    known->isChanged |= kernel.isChanged;
    known->files.insert(build.files.begin(), build.files.end());
  }
}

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
  std::set<std::string> launched;
  if (build.application)
    for (const Observation &observation : build.application->observations)
      launched.insert(readSymbol(observation.kernel).name);
  for (const auto &[name, code] : before) {
    auto counterpart = after.find(name);
    bool isSame = counterpart != after.end() && counterpart->second.fingerprint == code.fingerprint;
    KernelPair &kernel =
        pair.kernels.emplace_back(name, code, !isSame && pair.before != pair.after);
    for (const Launch &launch :
         llvm::concat<const Launch>(build.recordedLaunches, build.statedLaunches))
      if (launch.kernel == name)
        kernel.launches.push_back(launch);
    if (launched.contains(name))
      kernel.launches.push_back({name});
  }
  return pair;
}

Verifier::Run Verifier::judge(const Subject &subject, const Launch &launch,
                              std::optional<Simulation> simulated) {
  const bool isDerived = simulated.has_value();
  TrialOptions own = options;
  own.packsBits = subject.kernel.code.packsBits;
  Trial trial(runner(), own, subject.pair.before, launch, std::move(simulated));
  Run run{trial.verify(subject.pair.after), !trial.obstacle()};
  Status &status = run.outcome.status;
  if (status == Status::Passed && subject.kernel.isChanged && !trial.originalChangesMemory())
    status = Status::NotRun;
  if (status == Status::Passed && options.rejectsSlower && !isDerived && runner().isGpu())
    run.outcome = trial.race(subject.pair.after, run.outcome);
  if (subject.probe.marks > 0 &&
      (status == Status::Passed || (status == Status::Failed && isDerived)))
    run.marked = trial.probe(subject.probe.code, subject.probe.marks);
  return run;
}

const Verifier::Run &Verifier::runOnce(const Subject &subject, const Launch &launch,
                                       bool isDerived) {
  const Code &original = subject.pair.before;
  const std::string key =
      encode(Request{.codes = {original, subject.pair.after}, .launch = launch}) +
      (isDerived ? "derived" : "");
  if (auto found = known.find(key); found != known.end())
    return found->second;
  if (!isDerived)
    return known[key] = judge(subject, launch, std::nullopt);
  // No host has made this launch. The rewrite must agree on it only if the original has no fault.
  for (const Launch &fitted : {launch, withOtherBuffers(launch)})
    if (Simulation simulated = simulate(original, fitted, 3); simulated.isClean())
      return known[key] = judge(subject, fitted, simulated);
  return known[key];
}

void Verifier::runLaunches(const Subject &subject, Findings &findings) {
  findings.coverage.expect(subject.probe.branches);
  std::vector<DerivedLaunch> seeds;
  for (const Launch &launch : subject.kernel.launches) {
    const Run &run = runOnce(subject, launch, /*isDerived=*/false);
    findings.verdict.outcomes.emplace_back(describe(launch, subject.build), run.outcome);
    findings.coverage.add(subject.probe.branches, run.marked.marks);
    if (!run.marked.error.empty())
      findings.probeError = run.marked.error;
    else if (run.isUsable && seeds.empty())
      seeds.push_back({launch});
  }
  if (options.useOclgrind && !speaksAgainst(findings.verdict))
    runDerived(subject, std::move(seeds), findings);
}

void Verifier::runDerived(const Subject &subject, std::vector<DerivedLaunch> seeds,
                          Findings &findings) {
  Coverage &coverage = findings.coverage;
  std::vector<Branch> branches = subject.probe.branches;
  std::ranges::stable_partition(branches,
                                [&](const Branch &branch) { return coverage.isMissing(branch); });
  std::vector<Launch> tried;
  for (const Branch &branch : branches) {
    // A launch that has reached an outer branch is the best start for those within it.
    std::vector<DerivedLaunch> candidates;
    for (const DerivedLaunch &seed : llvm::reverse(seeds))
      llvm::append_range(candidates, deriveLaunches(seed, branch.controls));
    for (const DerivedLaunch &derived : candidates) {
      if (coverage.hasRun(branch) || (!coverage.isMissing(branch) && !branch.isDecidedByLaunch))
        break;
      if (llvm::is_contained(tried, derived.launch))
        continue;
      if (tried.size() == mostDerivedLaunches)
        return;
      const Run &run = runOnce(subject, tried.emplace_back(derived.launch), /*isDerived=*/true);
      const bool isNew = coverage.add(subject.probe.branches, run.marked.marks);
      const bool hasFailed = run.outcome.status == Status::Failed;
      // Only a branch that is meant for another group size or offset shows that it is allowed.
      if (!isNew && (!hasFailed || derived.changesRange))
        continue;
      findings.verdict.outcomes.emplace_back(describe(derived.launch, subject.build) +
                                                 ", derived with " + derived.change,
                                             run.outcome);
      if (hasFailed)
        return;
      seeds.push_back(derived);
    }
  }
}

KernelVerdict Verifier::conclude(Findings findings) {
  KernelVerdict &verdict = findings.verdict;
  verdict.status = decisiveOf(verdict.outcomes).status;
  if (verdict.outcomes.empty())
    verdict.outcomes.push_back({"",
                                {Status::NotRun, "it has no launch; run 'unspill record' on its "
                                                 "application, or add one to the rules file"}});
  const std::string cure = !findings.probeError.empty()
                               ? "the run that looks for it failed: " + findings.probeError
                               : "record or state a launch that does";
  if (std::optional<Outcome> shortfall = findings.coverage.shortfall(cure);
      shortfall && verdict.status == Status::Passed) {
    verdict.status = shortfall->status;
    verdict.outcomes.emplace_back("", *shortfall);
  }
  return std::move(verdict);
}

std::vector<KernelVerdict> Verifier::verify(std::span<const Build> builds, const Versions &versions,
                                            bool evenUnchanged) {
  auto differs = [&](const std::string &path) {
    return versions.before.contains(path) || versions.after.contains(path);
  };
  std::map<std::pair<std::string, std::string>, Findings> all;
  std::vector<WatchedKernel> watched;
  for (const Build &build : builds) {
    if (llvm::none_of(build.files, differs))
      continue;
    BuildPair codes = pair(build, versions);
    std::vector<std::string> changed;
    for (const KernelPair &kernel : codes.kernels)
      if (kernel.isChanged)
        changed.push_back(kernel.name);
    std::map<std::string, Probe> probes;
    if (build.language == SourceLanguage::OpenCL)
      probes = makeProbes(build, versions.before, versions.after, changed, assembler);
    for (const KernelPair &kernel : codes.kernels) {
      if (!kernel.isChanged && (!evenUnchanged || kernel.launches.empty()))
        continue;
      Findings &findings = all.try_emplace({kernel.code.path, kernel.name},
                                           KernelVerdict{kernel.code.path, kernel.name})
                               .first->second;
      for (const auto &[function, path] : kernel.code.functions)
        findings.verdict.functions.insert(function);
      findings.verdict.files.insert(build.files.begin(), build.files.end());
      if (build.language == SourceLanguage::OpenCL)
        runLaunches({build, codes, kernel, probes[kernel.name]}, findings);
      else if (build.language == SourceLanguage::Cuda)
        watch(watched, build, kernel);
      else
        findings.verdict.outcomes = {{"", {Status::NotRun, "unspill cannot run HIP kernels"}}};
    }
  }
  for (auto [kernel, judged] :
       llvm::zip(watched, applications.verify(watched, versions.before, versions.after,
                                              options.rejectsSlower))) {
    KernelVerdict &verdict = all.at({kernel.code.path, kernel.name}).verdict;
    llvm::append_range(verdict.outcomes, judged.outcomes);
    verdict.isSpoiledByAnother = judged.isSpoiledByAnother;
  }
  std::vector<KernelVerdict> verdicts;
  for (Findings &findings : llvm::make_second_range(all))
    verdicts.push_back(conclude(std::move(findings)));
  return verdicts;
}

} // namespace unspill::device
