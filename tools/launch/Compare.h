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

/// What the error of a floating-point value is measured against.
enum class Scale {
  /// Its own magnitude. A value that could be an integer in disguise must be equal.
  Own,
  /// That, or the median magnitude in the buffer if it is larger. This allows for cancellation, and
  /// also hides any error in a value that is meant to be small.
  Buffer,
};

/// Integers must be equal. A floating-point value may be off by `tolerance` times its scale; a
/// negative tolerance selects the type's default. The NaNs that arithmetic makes are all equal.
Comparison compare(std::string_view expected, std::string_view actual, const ScalarType &type,
                   double tolerance, Scale scale);

} // namespace unspill::device
