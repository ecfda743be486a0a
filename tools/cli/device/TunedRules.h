// The file .unspill.tuned.yaml, which holds an override for each kernel that was tuned.
#pragma once

#include "device/Variations.h"

namespace unspill::cli {

struct TunedKernel {
  /// The files of the functions, the kernel's first.
  std::vector<std::string> files;
  /// The kernel first, then the helpers that get the same settings.
  std::vector<std::string> functions;
  /// If empty, an earlier override is removed and none is added.
  device::Variation settings;
  std::string comment;
};

/// Replaces the kernel's override and keeps all others. Returns the file's path, if there is one.
std::string saveTuned(const TunedKernel &kernel);

} // namespace unspill::cli
