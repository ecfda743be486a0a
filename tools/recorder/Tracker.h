// What the layer knows of the program's objects. Safe to call from any thread.
#pragma once

#include "recorder/Snapshot.h"

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <unordered_map>

namespace unspill::device {

/// The arguments of clEnqueueNDRangeKernel that give its sizes.
struct Range {
  std::span<const std::size_t> global, local, offset;
};

/// The launches of all the kernel objects of one name, source and options.
struct History {
  RecordedBuild build;
  std::string name;
  /// Hashes of the observations made.
  std::set<std::uint64_t> observed;
  /// For the hash of a launch's sizes, the hashes of the arguments that it has snapshots for.
  std::map<std::uint64_t, std::set<std::uint64_t>> snapshots;
  unsigned snapshotCount = 0;
};

/// A snapshot's place in `History::snapshots`.
struct SnapshotKey {
  std::uint64_t sizes, arguments;
};

/// What is new about a launch.
struct Novelty {
  /// Names the build, and holds the observation if it is the first of its kind.
  RecordedBuild build;
  History *history = nullptr;
  std::uint64_t observation = 0;
  /// Set if the launch is to get a snapshot.
  std::optional<SnapshotKey> snapshot;
  std::vector<BoundArgument> arguments;
};

class Tracker {
public:
  /// Gives `program` the source that `from` has, built with `options`. Returns nothing if `from`
  /// has no source.
  std::optional<RecordedBuild> addBuild(cl_program program, cl_program from,
                                        std::optional<std::string> options);
  RecordedBuild buildOf(cl_program program);
  /// The source is the name under which the journal stores it; empty for a program without one.
  void setBuild(cl_program program, RecordedBuild build);
  void addKernel(cl_kernel kernel, cl_program program, const std::string &name);
  void addClone(cl_kernel clone, cl_kernel kernel);
  void addMemory(cl_mem memory);
  void removeMemory(cl_mem memory);
  void addSampler(cl_sampler sampler, std::vector<std::uint8_t> state);
  void setArgument(cl_kernel kernel, cl_uint index, std::size_t size, const void *value);
  void setSharedVirtualMemory(cl_kernel kernel, cl_uint index);

  /// Returns nothing, and quickly, for a launch like those that were seen before.
  std::optional<Novelty> addLaunch(cl_kernel kernel, const Range &range);
  /// Takes back a launch that the driver rejected.
  void removeLaunch(const Novelty &novelty);

private:
  struct Kernel {
    History *history = nullptr;
    std::vector<BoundArgument> arguments;
  };

  BoundArgument *findArgument(cl_kernel kernel, cl_uint index);
  static std::optional<SnapshotKey> claimSnapshot(const Kernel &kernel, const Range &range);

  std::mutex mutex;
  // An entry outlives its object until the address is used again.
  std::unordered_map<cl_program, RecordedBuild> programs;
  std::unordered_map<cl_kernel, Kernel> kernels;
  std::unordered_map<const void *, std::vector<std::uint8_t>> samplers;
  std::unordered_map<const void *, std::uint64_t> memories;
  std::uint64_t lastSerial = 0;
  std::map<std::string, History> histories;
};

} // namespace unspill::device
