// Launches that differ a little from a given one, to reach a branch that it does not.
#pragma once

#include "device/Branches.h"

namespace unspill::device {

struct DerivedLaunch {
  Launch launch;
  /// As in "count = 289". Empty for a launch that was given.
  std::string change;
  /// Whether it has another group size or offset, which the host may have promised never to use.
  bool changesRange = false;
};

/// The likeliest first. Each changes one of the controls, and has so few work-items that all of it
/// can be simulated. Nothing is known yet of whether the kernel may be launched so.
std::vector<DerivedLaunch> deriveLaunches(const DerivedLaunch &from, const Controls &controls);

/// `launch` with buffers of one moderate size, in which their contents are cut or repeated.
Launch withOtherBuffers(Launch launch);

} // namespace unspill::device
