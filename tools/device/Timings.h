// When a difference between two times is real.
#pragma once

#include "launch/Protocol.h"

#include <algorithm>
#include <cmath>

namespace unspill::device {

/// Whether `one` is faster by more than 2%, three standard errors and a tick of a device's clock.
inline bool beats(const Timing &one, const Timing &other) {
  return other.seconds - one.seconds >
         std::max({0.02 * other.seconds, 3 * std::hypot(one.noise, other.noise), 1e-6});
}

/// Below this, a launch's time is mostly that of starting it. A CPU has threads to wake.
inline double shortestTimedSeconds(bool isGpu) { return isGpu ? 20e-6 : 500e-6; }

} // namespace unspill::device
