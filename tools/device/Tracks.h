// The workloads on which the versions of one kernel are compared and timed.
#pragma once

#include "device/Verifier.h"

namespace unspill::device {

/// A launch of an OpenCL kernel, or all the launches of one instance of a CUDA kernel in a run of
/// its application. A version is given by the files that differ, so the original by none.
class Track {
public:
  explicit Track(std::string kind) : kind(std::move(kind)) {}
  Track(const Track &) = delete;
  Track &operator=(const Track &) = delete;
  virtual ~Track() = default;

  /// Comes before all else, and again whenever the verifier or another track has had the device.
  /// Returns why no rewrite can pass here, if none can.
  virtual std::optional<Outcome> enter() = 0;
  virtual Outcome compare(const Files &rewrite) = 0;
  /// The versions must have passed `compare`. Returns nothing if one fails all the same.
  virtual std::optional<std::vector<Timing>> time(const std::vector<Files> &versions) = 0;

  virtual std::string deviceName() = 0;
  virtual bool isGpu() = 0;

  /// Tracks of one kind would tell the same about speed.
  const std::string kind;
};

/// The largest first, where that is known.
std::vector<std::unique_ptr<Track>> tracksOf(const std::string &kernel,
                                             std::span<const Build> builds, Verifier &verifier);

} // namespace unspill::device
