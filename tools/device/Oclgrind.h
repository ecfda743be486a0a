// Races, divergent barriers and bad accesses, which a device may run past without a sign.
#pragma once

#include "launch/Protocol.h"

#include <map>

namespace unspill::device {

struct Simulation {
  /// Why the kernel was not simulated to its end, if it was not.
  std::string skipped;
  /// The first report of each kind, by kind. Each bad address in global memory is a kind.
  std::map<std::string, std::string> faults;
  /// False if only the first and the last work-group ran.
  bool isWhole = true;
  /// There were so many reports that a race may have gone unreported.
  bool missesRaces = false;

  /// Whether all of the launch ran, with no fault.
  bool isClean() const { return skipped.empty() && faults.empty() && isWhole; }
};

/// `patience` is in multiples of the time that an original gets.
Simulation simulate(const Code &code, const Launch &launch, double patience = 1);

} // namespace unspill::device
