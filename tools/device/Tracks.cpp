#include "device/Tracks.h"

#include "device/cuda/Symbols.h"

#include <llvm/ADT/STLExtras.h>

namespace unspill::device {
namespace {

class LaunchTrack : public Track {
public:
  LaunchTrack(std::string kind, const Build &build, Launch launch, Verifier &verifier)
      : Track(std::move(kind)), build(build), launch(std::move(launch)), verifier(verifier) {}

  std::optional<Outcome> enter() override {
    return trial.emplace(verifier.runner(), verifier.options, codeOf({}), launch).obstacle();
  }

  Outcome compare(const Files &rewrite) override { return trial->compare(codeOf(rewrite)); }

  std::optional<std::vector<Timing>> time(const std::vector<Files> &versions) override {
    std::vector<Code> codes;
    codes.reserve(versions.size());
    for (const Files &files : versions)
      codes.push_back(codeOf(files));
    return trial->time(codes);
  }

  std::string deviceName() override { return verifier.runner().deviceName(); }
  bool isGpu() override { return verifier.runner().isGpu(); }

private:
  Code codeOf(const Files &files) { return verifier.assembler.assemble(build, files); }

  const Build &build;
  Launch launch;
  Verifier &verifier;
  std::optional<Trial> trial;
};

class ApplicationTrack : public Track {
public:
  ApplicationTrack(const std::string &signature, const WatchedKernel &kernel, Verifier &verifier)
      : Track(signature), experiment(verifier.applications.experiment({kernel}, {})),
        verifier(verifier) {}

  std::optional<Outcome> enter() override {
    const Outcome outcome = compare({});
    return outcome.status == Status::Passed ? std::nullopt : std::optional(outcome);
  }

  Outcome compare(const Files &rewrite) override {
    return decisiveOf(judge(experiment, rewrite, verifier.options.tolerance).front().outcomes);
  }

  std::optional<std::vector<Timing>> time(const std::vector<Files> &versions) override {
    return experiment.time(kind, versions);
  }

  std::string deviceName() override { return verifier.applications.deviceName(); }
  bool isGpu() override { return true; }

private:
  Experiment experiment;
  Verifier &verifier;
};

} // namespace

std::vector<std::unique_ptr<Track>> tracksOf(const std::string &kernel,
                                             std::span<const Build> builds, Verifier &verifier) {
  std::multimap<std::uint64_t, std::unique_ptr<Track>, std::greater<>> bySize;
  std::vector<WatchedKernel> watched;
  for (auto [index, build] : llvm::enumerate(builds)) {
    for (const Launch &launch :
         llvm::concat<const Launch>(build.statedLaunches, build.recordedLaunches))
      if (launch.kernel == kernel)
        bySize.emplace(product(launch.global),
                       std::make_unique<LaunchTrack>(std::to_string(index) + describeSizes(launch),
                                                     build, launch, verifier));
    if (build.application)
      for (const KernelPair &pair : verifier.pair(build, {}).kernels)
        if (pair.name == kernel)
          watch(watched, build, {pair.name, pair.code});
  }
  std::vector<std::unique_ptr<Track>> tracks;
  for (std::unique_ptr<Track> &track : llvm::make_second_range(bySize))
    tracks.push_back(std::move(track));
  std::set<std::string> signatures;
  for (const WatchedKernel &one : watched)
    for (const Observation &observation : one.application->observations)
      if (const Symbol symbol = readSymbol(observation.kernel);
          symbol.name == kernel && signatures.insert(symbol.signature).second)
        tracks.push_back(std::make_unique<ApplicationTrack>(symbol.signature, one, verifier));
  return tracks;
}

} // namespace unspill::device
