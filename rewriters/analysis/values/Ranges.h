// The least and the greatest value that an integer expression can have.
#pragma once

#include "analysis/values/Constants.h"

namespace unspill {

struct Interval {
  std::int64_t low;
  std::int64_t high;

  bool isEmpty() const { return low > high; }
  std::int64_t count() const { return isEmpty() ? 0 : high - low + 1; }
  Interval clippedTo(Interval other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  Interval hull(Interval other) const {
    return {std::min(low, other.low), std::max(high, other.high)};
  }
};

/// Holds in every build. An end at or past 2^31 from zero means that there is no known limit.
Interval rangeOf(const Unit &unit, const clang::Expr *expr);

/// The values of `index` that lie in an array or vector of `size`, or else its nearest end.
Interval possibleValuesOf(const Unit &unit, const clang::Expr *index, std::int64_t size);

} // namespace unspill
