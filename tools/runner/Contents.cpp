#include "runner/Contents.h"

#include <cstring>
#include <fstream>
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

} // namespace

std::string contentsOf(const Memory &memory) {
  std::string bytes(memory.bytes, '\0');
  if (memory.fill == Fill::Snapshot) {
    std::ifstream file(memory.source, std::ios::binary);
    if (!file.read(bytes.data(), static_cast<std::streamsize>(bytes.size())))
      throw std::runtime_error("cannot read the snapshot " + memory.source + "; record again");
    return bytes;
  }
  const ScalarType *type = findScalarType(memory.source);
  if (!type)
    throw std::runtime_error("there is no type '" + memory.source + "'");
  std::size_t filled = 0;
  if (memory.fill == Fill::Constant) {
    for (std::uint8_t byte : encodeNumber(memory.value, *type))
      bytes.at(filled++) = static_cast<char>(byte);
  } else {
    double bound = memory.fill == Fill::RandomBelow ? std::stod(memory.value) : 0;
    std::mt19937_64 engine(memory.seed);
    for (; filled < std::min(bytes.size(), period * type->bytes); filled += type->bytes)
      putRandom(&bytes[filled], *type, bound, engine);
  }
  for (; filled > 0 && filled < bytes.size(); filled *= 2)
    std::memcpy(&bytes[filled], bytes.data(), std::min(filled, bytes.size() - filled));
  return bytes;
}

} // namespace unspill::device
