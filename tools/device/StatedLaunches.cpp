#include "device/StatedLaunches.h"

#include <CL/cl.h>
#include <llvm/ADT/StringExtras.h>

#include <filesystem>

namespace unspill::device {
namespace {

using llvm::StringRef;

constexpr std::uint64_t mostElements = std::uint64_t{1} << 36;

/// Reads "64" or "64,64"; empty if it is neither.
Sizes parseSizes(StringRef text, std::uint64_t least) {
  Sizes sizes;
  std::uint64_t total = 1;
  for (StringRef part : llvm::split(text, ',')) {
    std::uint64_t &size = sizes.emplace_back();
    if (part.trim().getAsInteger(10, size) || size < least || size > mostElements / total)
      return {};
    total *= std::max<std::uint64_t>(size * least, 1);
  }
  return sizes.size() <= 3 ? sizes : Sizes();
}

Sizes readSizes(const RulesValue *value, std::uint64_t least, std::size_t dimensions = 0) {
  if (!value)
    return {};
  Sizes sizes = parseSizes(llvm::join(value->asStrings(), ","), least);
  if (sizes.empty())
    value->fail("'" + value->key + "' takes one to three sizes, as in [1024, 768]");
  if (dimensions && sizes.size() != dimensions)
    value->fail("'" + value->key + "' needs as many sizes as 'global' has");
  return sizes;
}

class ArgumentReader {
public:
  ArgumentReader(const RulesValue &place, StringRef word, Launch &launch, std::uint64_t seed)
      : place(place), word(word), launch(launch), seed(seed) {}

  Argument read() {
    StringRef rest = word;
    if (std::size_t other = 0; rest.consume_front("@")) {
      if (rest.getAsInteger(10, other) || other >= launch.arguments.size() ||
          launch.arguments[other].kind != ArgumentKind::Memory)
        fail("'@' takes the position of an earlier buffer, counted from 0");
      return launch.arguments[other];
    }
    if (word == "null")
      return {.value = std::vector<std::uint8_t>(sizeof(cl_mem))};
    if (word == "sampler" || word == "sampler=linear")
      return sampler(word == "sampler" ? CL_FILTER_NEAREST : CL_FILTER_LINEAR);

    bool isImage = rest.consume_front("image:");
    StringRef typeName = rest.take_while(llvm::isAlnum);
    rest = rest.drop_front(typeName.size());
    Sizes extent;
    if (rest.consume_front("[")) {
      extent = parseSizes(rest.split(']').first, 1);
      if (!rest.contains(']') || extent.empty() || (extent.size() > 1 && !isImage))
        fail("the brackets need a size, as in float[1024]");
      rest = rest.split(']').second;
    }
    if (typeName == "local" && extent.size() == 1 && rest.empty())
      return {.kind = ArgumentKind::Local, .bytes = extent[0]};

    type = findScalarType(typeName);
    if (!type || type->name == "half")
      fail("'" + typeName.str() + "' is not an integer, float or double type");
    typeName.drop_front(type->name.size()).getAsInteger(10, width);
    if (!extent.empty())
      return memory(extent, isImage, rest);
    if (isImage || !rest.consume_front("="))
      fail("a value reads like int=5, and a buffer like int[1024]");
    return value(rest);
  }

private:
  [[noreturn]] void fail(const std::string &text) const {
    place.fail("cannot read the argument '" + word.str() + "': " + text);
  }

  static Argument sampler(cl_filter_mode filter) {
    const cl_uint state[] = {CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, filter};
    const auto *bytes = reinterpret_cast<const std::uint8_t *>(state);
    return {.kind = ArgumentKind::Sampler, .value = {bytes, bytes + sizeof state}};
  }

  std::uint64_t elementBytes() const {
    return std::uint64_t{type->bytes} * (width == 3 ? 4 : width);
  }

  std::vector<std::uint8_t> number(StringRef text) const {
    std::vector<std::uint8_t> bytes = encodeNumber(text, *type);
    if (bytes.empty())
      fail("'" + text.str() + "' is not a value of type " + std::string(type->name));
    return bytes;
  }

  Argument value(StringRef text) const {
    Argument argument;
    for (StringRef component : llvm::split(text, ','))
      llvm::append_range(argument.value, number(component));
    if (argument.value.size() != std::size_t{width} * type->bytes)
      fail("it needs " + std::to_string(width) + (width == 1 ? " value" : " values"));
    argument.value.resize(elementBytes());
    return argument;
  }

  ImageShape imageShape(Sizes extent) const {
    static const std::map<std::string_view, cl_channel_type> channels = {
        {"char", CL_SIGNED_INT8},   {"uchar", CL_UNSIGNED_INT8},
        {"short", CL_SIGNED_INT16}, {"ushort", CL_UNSIGNED_INT16},
        {"int", CL_SIGNED_INT32},   {"uint", CL_UNSIGNED_INT32},
        {"float", CL_FLOAT}};
    const std::uint32_t types[] = {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D,
                                   CL_MEM_OBJECT_IMAGE3D};
    const std::uint32_t orders[] = {CL_R, CL_RG, 0, CL_RGBA};
    if (!channels.contains(type->name) || width == 3 || width > 4)
      fail("a pixel has 1, 2 or 4 channels of at most 32 bits");
    std::uint32_t imageType = types[extent.size() - 1];
    extent.resize(3);
    return {imageType, orders[width - 1], channels.at(type->name), extent[0], extent[1], extent[2]};
  }

  Argument memory(const Sizes &extent, bool isImage, StringRef fill) {
    Memory memory{.bytes = product(extent) * elementBytes(),
                  .image = isImage ? imageShape(extent) : ImageShape(),
                  .fill = Fill::Random,
                  .source = std::string(type->name),
                  .value = fill.substr(1).str(),
                  .seed = (seed << 16) + launch.arguments.size()};
    if (fill.starts_with("=")) {
      memory.fill = Fill::Constant;
      number(memory.value);
    } else if (double bound = 0; fill.consume_front("<")) {
      memory.fill = Fill::RandomBelow;
      if (!llvm::to_float(fill, bound) || !(bound > 0 && bound <= 0x1p64))
        fail("the bound after '<' must be a positive number");
    } else if (!fill.empty()) {
      fail("only =VALUE or <BOUND may follow the brackets");
    }
    launch.memories.push_back(memory);
    return {.kind = ArgumentKind::Memory,
            .memory = static_cast<std::uint32_t>(launch.memories.size() - 1),
            .bytes = memory.bytes};
  }

  const RulesValue &place;
  StringRef word;
  Launch &launch;
  std::uint64_t seed;
  const ScalarType *type = nullptr;
  unsigned width = 1;
};

Launch readLaunch(const RulesValue &entry) {
  entry.allowKeys({"kernel", "files", "global", "local", "offset", "arguments", "seed"});
  Launch launch{entry.require("kernel").asString(), readSizes(&entry.require("global"), 1)};
  launch.local = readSizes(entry.find("local"), 1, launch.global.size());
  launch.offset = readSizes(entry.find("offset"), 0, launch.global.size());
  const RulesValue *seed = entry.find("seed");
  for (const RulesValue &item : entry.require("arguments").items()) {
    llvm::SmallVector<StringRef> words;
    llvm::SplitString(item.asString(), words);
    for (StringRef word : words)
      launch.arguments.push_back(
          ArgumentReader(item, word, launch, seed ? seed->asUnsigned() : 0).read());
  }
  return launch;
}

} // namespace

std::vector<Launch> statedLaunches(const Rules &rules, const std::string &path) {
  std::vector<Launch> launches;
  for (const RulesValue *section : rules.sections("launches"))
    for (const RulesValue &entry : section->items()) {
      Launch launch = readLaunch(entry);
      std::string directory = std::filesystem::absolute(entry.location.path).parent_path();
      auto matches = [&](const std::string &glob) { return matchesGlob(glob, directory, path); };
      if (const RulesValue *files = entry.find("files");
          !files || llvm::any_of(files->asStrings(), matches))
        launches.push_back(std::move(launch));
    }
  return launches;
}

} // namespace unspill::device
