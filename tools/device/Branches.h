// The branches of a kernel that a rewrite has added or changed, and a build of it that tells which
// of them a launch takes. It works from the two texts alone, so the rewrite may be anybody's.
#pragma once

#include "device/Build.h"

namespace unspill::device {

/// The parts of a launch that a condition depends on.
struct Controls {
  /// The names of the kernel's integer arguments, by their positions.
  std::map<unsigned, std::string> arguments;
  bool groupSize = false;
  bool offset = false;
  /// The numbers that they may be compared with.
  std::set<std::uint64_t> constants;
};

/// One side of an `if` or a `?:`, a `case`, the body of a loop, or what follows an early return.
struct Branch {
  /// The same in every build.
  std::string id;
  /// Copies of one branch, as unrolling makes them, share this. Some copies may be impossible to
  /// reach, so one stands for all.
  std::string family;
  /// As in "where 'count >= 256' is true (line 10)".
  std::string description;
  /// False if it holds the original's code or computes nothing.
  bool isRequired = true;
  /// Whether the launch alone decides its own condition, with no say for data or ids.
  bool isDecidedByLaunch = false;
  /// Of its own condition and those around it.
  Controls controls;
  /// Its place in the buffer of marks.
  unsigned mark = 0;
};

struct Probe {
  std::vector<Branch> branches;
  /// The rewrite. Its kernel takes one more argument, `marks` uints, and sets the mark of each
  /// branch that it takes.
  Code code;
  unsigned marks = 0;
};

/// One probe for each of `kernels` that has such a branch, by name.
std::map<std::string, Probe> makeProbes(const Build &build, const Files &before, const Files &after,
                                        const std::vector<std::string> &kernels,
                                        Assembler &assembler);

} // namespace unspill::device
