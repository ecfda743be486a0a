#include "launch/Launch.h"

#include <CL/cl.h>

#include <charconv>
#include <cstring>
#include <functional>
#include <numeric>

namespace unspill::device {
namespace {

constexpr ScalarType scalarTypes[] = {
    {"char", Number::Signed, 1},     {"uchar", Number::Unsigned, 1}, {"short", Number::Signed, 2},
    {"ushort", Number::Unsigned, 2}, {"int", Number::Signed, 4},     {"uint", Number::Unsigned, 4},
    {"long", Number::Signed, 8},     {"ulong", Number::Unsigned, 8}, {"half", Number::Float, 2},
    {"float", Number::Float, 4},     {"double", Number::Float, 8}};

template <typename T, typename... Base>
std::vector<std::uint8_t> parse(std::string_view text, unsigned bytes, Base... base) {
  T value{};
  auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  if (error != std::errc() || end != text.end())
    return {};
  if constexpr (std::is_integral_v<T>) {
    unsigned unused = 64 - (8 * bytes);
    if (static_cast<T>(static_cast<std::uint64_t>(value) << unused) >> unused != value)
      return {};
  }
  std::vector<std::uint8_t> result(bytes);
  std::memcpy(result.data(), &value, bytes);
  return result;
}

} // namespace

std::uint64_t product(const Sizes &sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::uint64_t{1}, std::multiplies<>());
}

std::uint64_t memoryBytes(const Launch &launch) {
  std::uint64_t bytes = 0;
  for (const Memory &memory : launch.memories)
    bytes += memory.bytes;
  return bytes;
}

std::string joinSizes(const Sizes &sizes) {
  std::string text;
  for (std::uint64_t size : sizes)
    text += (text.empty() ? "" : "x") + std::to_string(size);
  return text;
}

std::string describeSizes(const Launch &launch) {
  std::string text = "global " + joinSizes(launch.global);
  if (!launch.local.empty())
    text += ", local " + joinSizes(launch.local);
  if (launch.offset != Sizes(launch.offset.size(), 0))
    text += ", offset " + joinSizes(launch.offset);
  return text;
}

Sizes imageRegion(const ImageShape &image) {
  switch (image.type) {
  case CL_MEM_OBJECT_IMAGE1D_ARRAY:
    return {image.width, image.layers, 1};
  case CL_MEM_OBJECT_IMAGE2D:
    return {image.width, image.height, 1};
  case CL_MEM_OBJECT_IMAGE2D_ARRAY:
    return {image.width, image.height, image.layers};
  case CL_MEM_OBJECT_IMAGE3D:
    return {image.width, image.height, image.depth};
  default:
    return {image.width, 1, 1};
  }
}

const ScalarType *findScalarType(std::string_view name) {
  for (const ScalarType &type : scalarTypes)
    for (std::string_view width : {"", "2", "3", "4", "8", "16"})
      if (name.starts_with(type.name) && name.substr(type.name.size()) == width)
        return &type;
  return nullptr;
}

const ScalarType *findScalarType(Number number, unsigned bytes) {
  for (const ScalarType &type : scalarTypes)
    if (type.number == number && type.bytes == bytes)
      return &type;
  return nullptr;
}

std::vector<std::uint8_t> encodeNumber(std::string_view text, const ScalarType &type) {
  if (type.name == "half")
    return {};
  if (type.number == Number::Float)
    return type.bytes == 4 ? parse<float>(text, 4) : parse<double>(text, 8);
  if (text.starts_with("0x"))
    return parse<std::uint64_t>(text.substr(2), type.bytes, 16);
  return type.number == Number::Signed ? parse<std::int64_t>(text, type.bytes)
                                       : parse<std::uint64_t>(text, type.bytes);
}

} // namespace unspill::device
