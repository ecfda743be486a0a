// What the CLI asks of the runner, and what it answers. Each request gets one reply.
#pragma once

#include "launch/Launch.h"
#include "unspill/Program.h"

#include <map>

namespace unspill::device {

/// The descriptor on which the runner listens. Its standard output belongs to drivers and printf.
inline constexpr int runnerChannel = 3;

/// The arguments of clCreateProgramWithSource and clBuildProgram.
struct Code {
  std::string source;
  std::vector<std::string> options;

  // The rest is not sent to the runner.

  /// The file that each stretch of `source` is from, by the stretch's offset. Empty for host text.
  std::map<std::size_t, std::string> origins;
  /// If headers are edited: the folder in which they lie, each under its own absolute path.
  std::string mirror;
  SourceLanguage language = SourceLanguage::OpenCL;

  auto operator<=>(const Code &) const = default;
};

enum class Action {
  /// Opens `device`: its number, a part of its name or its platform's, or empty for the first GPU.
  Open,
  /// Builds `codes[0]` and answers with its kernels' resources.
  Build,
  /// Runs `codes[0]` on `launch` and keeps both the inputs and the results.
  SetBaseline,
  /// Runs `codes[0]` on the baseline's inputs and compares the results.
  Compare,
  /// Times all of `codes`, in turns, on the baseline's inputs.
  Time,
  /// Runs `codes[0]` on the baseline's inputs and one more buffer, of `marks` zeroed uints, and
  /// answers with that buffer.
  Probe,
};

struct Request {
  Action action = Action::Open;
  std::string device;
  std::vector<Code> codes;
  Launch launch;
  /// The relative error that floating-point results may have; negative for each type's default.
  double tolerance = -1;
  /// Where the launch leaves the group size to the driver, choose a large one.
  bool chooseGroupSize = false;
  /// The kernel keeps other data in floating-point values, so any of their bits may count.
  bool packsBits = false;
  std::uint32_t marks = 0;
};

/// A figure is -1 where its source does not give it.
struct Resources {
  std::string kernel;
  std::int64_t scratchBytes = -1;
  std::int64_t registers = -1;
  std::int64_t localBytes = -1;
  /// Waves or warps that fit on one SIMD unit.
  std::int64_t occupancy = -1;
  std::vector<std::string> scratchVariables;
  /// Why the figures that are -1 are.
  std::string whyUnknown;
};

struct Timing {
  double seconds = 0;
  /// The standard error of `seconds`, which is a median.
  double noise = 0;
};

struct Reply {
  /// Why the request failed, if it did.
  std::string error;
  std::string device;
  bool isGpu = false;
  std::vector<Resources> kernels;
  /// The first result that differs by more than the tolerance, if one does.
  std::string difference;
  /// The largest relative error within the tolerance; 0 if the results are equal.
  double largestError = 0;
  /// Whether the baseline's run changed any memory.
  bool wrote = false;
  std::vector<Timing> timings;
  std::vector<std::uint32_t> marks;
};

} // namespace unspill::device
