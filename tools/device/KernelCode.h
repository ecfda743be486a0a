// Tells which kernels an edit has changed.
#pragma once

#include "launch/Protocol.h"

#include <map>

namespace unspill::device {

struct KernelCode {
  /// The file that defines it, as `shortPath` has it; <text> if the host makes it up.
  std::string path;
  /// Equal for two versions of a kernel only if neither it nor anything that it uses differs.
  std::string fingerprint;
  /// The kernel and the functions that it reaches, each with its file.
  std::map<std::string, std::string> functions;
  /// Whether it reinterprets other data as floating-point values, as with as_float.
  bool packsBits = false;
};

using KernelCodes = std::map<std::string, KernelCode>;

/// The kernels that `code` defines, by name.
KernelCodes kernelsOf(const Code &code);
bool parses(const Code &code);

} // namespace unspill::device
