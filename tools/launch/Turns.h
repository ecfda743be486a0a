// Times several versions in turns, so that a device whose speed drifts treats them alike.
#pragma once

#include "launch/Protocol.h"

#include <chrono>
#include <functional>

namespace unspill::device {

/// The turns go on until each median is known well enough, within these bounds.
struct TurnLimits {
  /// After this many, a small error can be believed.
  unsigned usualTurns = 15;
  std::chrono::milliseconds timePerVersion{250};
};

/// `sample` runs the version with that index once, and returns the seconds that it took.
std::vector<Timing> timeInTurns(std::size_t versions, const TurnLimits &limits,
                                const std::function<double(std::size_t)> &sample);

} // namespace unspill::device
