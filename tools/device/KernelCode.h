// Tells which kernels an edit has changed.
#pragma once

#include "launch/Protocol.h"

#include <map>

namespace unspill::device {

/// What the order in which threads get to their atomics can change in a kernel's results.
enum class Ordering { Nothing, Rounding, Anything };

/// What a pointer among a kernel's arguments points to.
struct Buffer {
  std::string name;
  /// As `findScalarType` takes it; empty if it is not known.
  std::string type;
};

struct KernelCode {
  /// The file that defines it, as `shortPath` has it; <text> if the host makes it up.
  std::string path;
  /// Equal for two versions of a kernel only if neither it nor anything that it uses differs.
  std::string fingerprint;
  /// The kernel and the functions that it reaches, each with its file.
  std::map<std::string, std::string> functions;
  /// Whether it reinterprets other data as floating-point values, as with as_float.
  bool packsBits = false;

  // The rest is only for CUDA and HIP. An OpenCL driver knows the types.

  /// How many kernels have this name.
  unsigned definitions = 0;
  /// By the number of the argument, and the place in it if it is a struct.
  std::map<std::pair<unsigned, std::uint64_t>, Buffer> buffers;
  /// The element types of the global variables that it uses, by their names.
  std::map<std::string, std::string> variables;
  Ordering ordering = Ordering::Nothing;
};

using KernelCodes = std::map<std::string, KernelCode>;

/// The kernels that `code` defines, by name.
KernelCodes kernelsOf(const Code &code);
bool parses(const Code &code);

} // namespace unspill::device
