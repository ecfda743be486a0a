#include "runner/Contents.h"

#include "launch/Recording.h"

#include <cstring>
#include <random>
#include <stdexcept>

namespace unspill::device {
namespace {

/// Random values repeat after this many, which keeps large buffers cheap. It is a prime so that no
/// two work-items of a power-of-two stride get the same data.
constexpr std::uint64_t period = 1048573;

// The standard fixes the engine's output but not the distributions', so they are not used.
void putRandom(char *to, const ScalarType &type, double bound, std::mt19937_64 &engine) {
  std::uint64_t bits = engine();
  if (type.number != Number::Float) {
    if (bound > 0)
      bits = static_cast<std::uint64_t>(static_cast<double>(bits >> 11) * 0x1p-53 * bound);
    std::memcpy(to, &bits, type.bytes);
    return;
  }
  double unit = type.bytes == 4 ? static_cast<double>(bits >> 40) * 0x1p-24
                                : static_cast<double>(bits >> 11) * 0x1p-53;
  double wide = bound > 0 ? unit * bound : (unit * 2) - 1;
  auto narrow = static_cast<float>(wide);
  std::memcpy(to, type.bytes == 4 ? static_cast<void *>(&narrow) : &wide, type.bytes);
}

/// The values that are repeated to fill the memory.
std::string firstValues(const Memory &memory) {
  const ScalarType *type = findScalarType(memory.source);
  if (!type)
    throw std::runtime_error("there is no type '" + memory.source + "'");
  if (memory.fill == Fill::Constant) {
    std::vector<std::uint8_t> value = encodeNumber(memory.value, *type);
    return {value.begin(), value.end()};
  }
  double bound = memory.fill == Fill::RandomBelow ? std::strtod(memory.value.c_str(), nullptr) : 0;
  std::mt19937_64 engine(memory.seed);
  std::string bytes(std::min(memory.bytes / type->bytes, period) * type->bytes, '\0');
  for (std::size_t at = 0; at < bytes.size(); at += type->bytes)
    putRandom(&bytes[at], *type, bound, engine);
  return bytes;
}

} // namespace

std::string contentsOf(const Memory &memory) {
  std::string bytes = memory.fill == Fill::Snapshot ? loadData(memory.source) : firstValues(memory);
  std::size_t filled = bytes.size();
  bytes.resize(memory.bytes);
  for (; filled > 0 && filled < bytes.size(); filled *= 2)
    std::memcpy(&bytes[filled], bytes.data(), std::min(filled, bytes.size() - filled));
  return bytes;
}

} // namespace unspill::device
