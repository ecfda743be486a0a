#include "launch/Compare.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace unspill::device {
namespace {

std::uint64_t bitsAt(std::string_view bytes, std::size_t index, const ScalarType &type) {
  std::uint64_t bits = 0;
  std::size_t start = index * type.bytes;
  std::memcpy(&bits, &bytes[start], std::min<std::size_t>(type.bytes, bytes.size() - start));
  return bits;
}

double realAt(std::string_view bytes, std::size_t index, const ScalarType &type) {
  std::uint64_t bits = bitsAt(bytes, index, type);
  if (type.bytes == 2)
    return cl_half_to_float(static_cast<cl_half>(bits));
  return type.bytes == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                         : std::bit_cast<double>(bits);
}

std::string spell(std::string_view bytes, std::size_t index, const ScalarType &type) {
  std::uint64_t bits = bitsAt(bytes, index, type);
  if (type.number == Number::Unsigned)
    return std::to_string(bits);
  if (type.number == Number::Signed) {
    unsigned unused = 64 - (8 * type.bytes);
    return std::to_string(static_cast<std::int64_t>(bits << unused) >> unused);
  }
  double value = realAt(bytes, index, type);
  char text[32];
  if (std::isnan(value))
    return "NaN (0x" + std::string(text, std::to_chars(text, std::end(text), bits, 16).ptr) + ")";
  return {text, type.bytes == 8
                    ? std::to_chars(text, std::end(text), value).ptr
                    : std::to_chars(text, std::end(text), static_cast<float>(value)).ptr};
}

// Cancellation leaves small values with the absolute error of their terms. The largest value would
// be no measure of those: one FLT_MAX would excuse everything.
double medianMagnitude(std::string_view bytes, const ScalarType &type) {
  std::vector<double> magnitudes;
  std::size_t count = bytes.size() / type.bytes;
  std::size_t stride = (count >> 18) | 1;
  for (std::size_t index = 0; index < count; index += stride)
    if (double value = std::abs(realAt(bytes, index, type)); value > 0 && value < 1e30)
      magnitudes.push_back(value);
  if (magnitudes.empty())
    return 0;
  auto middle = magnitudes.begin() + static_cast<std::ptrdiff_t>((magnitudes.size() - 1) / 2);
  std::ranges::nth_element(magnitudes, middle);
  return *middle;
}

unsigned fractionBits(const ScalarType &type) {
  return type.bytes == 2 ? 10 : type.bytes == 4 ? 23 : 52;
}

/// Devices make NaNs with only the first bit of the fraction set, or with all. Any other NaN has
/// been put there, as by as_float(-2).
bool isComputedNaN(std::string_view bytes, std::size_t index, const ScalarType &type) {
  std::uint64_t all = (std::uint64_t{1} << fractionBits(type)) - 1;
  std::uint64_t fraction = bitsAt(bytes, index, type) & all;
  return std::isnan(realAt(bytes, index, type)) && (fraction == all || fraction == (all / 2) + 1);
}

/// An index that is stored with as_float is a subnormal or, from 2^23 to 2^27, little more.
bool mayBeIndex(double value, const ScalarType &type) {
  return std::abs(value) < (type.bytes == 2 ? 0x1p-14 : type.bytes == 4 ? 0x1p-111 : 0x1p-1022);
}

double defaultTolerance(const ScalarType &type) {
  return type.bytes == 2 ? 2e-3 : type.bytes == 4 ? 1e-5 : 1e-12;
}

} // namespace

Comparison compare(std::string_view expected, std::string_view actual, const ScalarType &type,
                   double tolerance, Scale scale) {
  Comparison result;
  if (expected == actual)
    return result;
  bool isReal = type.number == Number::Float;
  double typical = isReal && scale == Scale::Buffer ? medianMagnitude(expected, type) : 0;
  if (tolerance < 0)
    tolerance = defaultTolerance(type);
  for (std::size_t index = 0; index * type.bytes < expected.size(); ++index) {
    if (bitsAt(expected, index, type) == bitsAt(actual, index, type))
      continue;
    if (isReal) {
      double want = realAt(expected, index, type), got = realAt(actual, index, type);
      if (want == got ||
          (isComputedNaN(expected, index, type) && isComputedNaN(actual, index, type)))
        continue;
      double error = std::abs(want - got) / std::max(std::abs(want), typical);
      if (error <= tolerance && (scale == Scale::Buffer || !mayBeIndex(want, type))) {
        result.largestError = std::max(result.largestError, error);
        continue;
      }
    }
    result.first = {index, spell(expected, index, type), spell(actual, index, type)};
    break;
  }
  return result;
}

} // namespace unspill::device
