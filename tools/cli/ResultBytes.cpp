#include "ResultBytes.h"

namespace unspill::cli {
namespace {

struct Packer {
  std::string bytes;
  void copy(void *data, std::size_t size) { bytes.append(static_cast<char *>(data), size); }
};

struct Unpacker {
  std::string_view bytes;
  void copy(void *data, std::size_t size) {
    bytes.remove_prefix(bytes.copy(static_cast<char *>(data), size));
  }
};

/// The bindings name every member, so a new member does not compile until it is carried too.
template <typename Stream, typename Type> void carry(Stream &stream, Type &value) {
  auto all = [&](auto &...members) { (carry(stream, members), ...); };
  if constexpr (std::is_scalar_v<Type>) {
    stream.copy(&value, sizeof value);
  } else if constexpr (std::is_same_v<Type, Location>) {
    auto &[path, offset, line, column] = value;
    all(path, offset, line, column);
  } else if constexpr (std::is_same_v<Type, Message>) {
    auto &[location, text] = value;
    all(location, text);
  } else if constexpr (std::is_same_v<Type, Edit>) {
    auto &[path, offset, length, text] = value;
    all(path, offset, length, text);
  } else if constexpr (std::is_same_v<Type, Finding>) {
    auto &[rule, function, verdict, message, notes, edits] = value;
    all(rule, function, verdict, message, notes, edits);
  } else if constexpr (std::is_same_v<Type, Result>) {
    auto &[findings, errors, kernels] = value;
    all(findings, errors, kernels);
  } else {
    std::size_t size = value.size();
    carry(stream, size);
    value.resize(size);
    if constexpr (std::is_same_v<Type, std::string>)
      stream.copy(value.data(), size);
    else
      for (auto &item : value)
        carry(stream, item);
  }
}

} // namespace

std::string packResult(Result result) {
  Packer packer;
  carry(packer, result);
  return std::move(packer.bytes);
}

Result unpackResult(std::string_view bytes) {
  Unpacker unpacker{bytes};
  Result result;
  carry(unpacker, result);
  return result;
}

} // namespace unspill::cli
