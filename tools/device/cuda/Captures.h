// Finds the same launch in two runs of an application, and compares what it wrote.
#pragma once

#include "device/KernelCode.h"
#include "launch/Compare.h"
#include "launch/Trace.h"

namespace unspill::device {

/// The launch in `other` that stands where `launch` does in `trace`; null if there is none.
const Capture *counterpartOf(const Capture &launch, const Trace &trace, const Trace &other);

/// As in "blur<3>, grid 64x64, block 8x8, 256 shared bytes".
std::string describe(const Capture &launch);

/// Whether the arguments and all the memory that both can reach were the same, bit for bit.
bool haveSameInputs(const Capture &one, const Capture &other);

struct Yardstick {
  /// Negative for each type's default.
  double tolerance = -1;
  Scale scale = Scale::Own;
  /// Memory of an unknown type must be equal, unless it is passed over.
  bool skipsUntyped = false;
};

struct Agreement {
  /// Empty if they agree.
  std::string difference;
  double largestError = 0;
};

/// Compares the memory that either launch has changed. `folder` holds the contents.
Agreement compareOutputs(const Capture &expected, const Capture &actual, const KernelCode &kernel,
                         const std::string &folder, const Yardstick &yardstick);

} // namespace unspill::device
