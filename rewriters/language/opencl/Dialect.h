// What Clang must be told so that it accepts what the author's driver does.
#pragma once

#include "language/HostOptions.h"
#include "source/parse/Compilation.h"

namespace unspill {

struct Dialect {
  /// Declares the AMD, Arm and Intel built-ins too, which takes a hundred times as long.
  bool vendorBuiltins = false;
  /// Floating-point literals are floats, as on a device without doubles.
  bool singlePrecision = false;
  /// OpenCL C 2.0, where the host names no version.
  bool version2 = false;
  /// NVIDIA's target, which has the constraints of its `asm` operands.
  bool ptx = false;
};

/// The dialects that could cure some of `errors`, each one step beyond `current`.
std::vector<Dialect> dialectsToTry(const Dialect &current, const HostOptions &host,
                                   llvm::ArrayRef<Parse::Error> errors);

/// `directories` are searched for includes after the host's.
Setup makeSetup(const HostOptions &host, const Dialect &dialect,
                llvm::ArrayRef<std::string> directories);

} // namespace unspill
