// One call of a kernel, with all that is needed to make it again on any device.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace unspill::device {

/// One number per dimension. Empty stands for the null pointer that a host may pass instead.
using Sizes = std::vector<std::uint64_t>;

/// The fields of cl_image_format and cl_image_desc. Pixels are packed without padding.
struct ImageShape {
  /// The cl_mem_object_type; 0 for a buffer.
  std::uint32_t type = 0;
  std::uint32_t channelOrder = 0;
  std::uint32_t channelType = 0;
  std::uint64_t width = 0;
  std::uint64_t height = 0;
  std::uint64_t depth = 0;
  std::uint64_t layers = 0;

  bool operator==(const ImageShape &) const = default;
};

enum class Fill { Snapshot, Constant, Random, RandomBelow };

/// A buffer or an image as it is before the launch.
struct Memory {
  std::uint64_t bytes = 0;
  ImageShape image;
  Fill fill = Fill::Snapshot;
  /// For a snapshot, the file that holds it, which is cut or repeated to fit. Otherwise the name of
  /// a scalar type.
  std::string source;
  /// The constant, or the bound of random values, in decimal.
  std::string value;
  std::uint64_t seed = 0;

  bool operator==(const Memory &) const = default;
};

enum class ArgumentKind { Value, Local, Memory, Sampler };

struct Argument {
  ArgumentKind kind = ArgumentKind::Value;
  /// A value's bytes. For a sampler, three 32-bit words: normalised, addressing mode and filter.
  std::vector<std::uint8_t> value;
  /// An index into Launch::memories. Arguments that alias share it.
  std::uint32_t memory = 0;
  /// Where a sub-buffer starts in its memory.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;

  bool operator==(const Argument &) const = default;
};

struct Launch {
  std::string kernel;
  Sizes global;
  Sizes local;
  Sizes offset;
  std::vector<Argument> arguments;
  std::vector<Memory> memories;
  /// Why the launch cannot be made again, if it cannot.
  std::string obstacle;

  bool operator==(const Launch &) const = default;
};

std::uint64_t product(const Sizes &sizes);
std::uint64_t memoryBytes(const Launch &launch);
/// As in "64x64".
std::string joinSizes(const Sizes &sizes);
/// As in "global 64x64, local 8x8".
std::string describeSizes(const Launch &launch);
/// The extent of an image as the calls that copy one take it.
Sizes imageRegion(const ImageShape &image);

enum class Number { Signed, Unsigned, Float };

struct ScalarType {
  std::string_view name;
  Number number;
  unsigned bytes;
};

/// The type `name` or, for a vector, its element's. Null for any other name.
const ScalarType *findScalarType(std::string_view name);
/// Null if there is no such type.
const ScalarType *findScalarType(Number number, unsigned bytes);
/// The bytes of `text` as a value of `type`; empty if it is not one. Does not read half.
std::vector<std::uint8_t> encodeNumber(std::string_view text, const ScalarType &type);

} // namespace unspill::device
