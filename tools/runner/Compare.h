// Whether two results agree.
#pragma once

#include "launch/Launch.h"

#include <optional>

namespace unspill::device {

struct Mismatch {
  /// In scalars from the start.
  std::size_t index = 0;
  std::string expected;
  std::string actual;
};

struct Comparison {
  std::optional<Mismatch> first;
  double largestError = 0;
};

/// Integers must be equal. A floating-point value may be off by `tolerance` times the larger of its
/// own magnitude and the median magnitude in `expected`; a negative tolerance selects the type's
/// default. Any NaN equals any other.
Comparison compare(std::string_view expected, std::string_view actual, const ScalarType &type,
                   double tolerance);

} // namespace unspill::device
