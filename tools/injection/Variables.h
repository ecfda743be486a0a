// The __device__, __constant__ and __managed__ variables of the application's modules.
#pragma once

#include "injection/Cuda.h"

#include <mutex>
#include <set>
#include <string_view>
#include <vector>

namespace unspill::injection {

struct Variable {
  std::string symbol;
  Address start = 0;
  std::uint64_t bytes = 0;
};

/// The driver finds a variable by its name but lists none, so names come from the machine code.
class Variables {
public:
  /// `cubin` is the ELF file of a module that is being loaded.
  void learn(std::string_view cubin);
  /// In the order of their symbols.
  std::vector<Variable> of(Handle module) const;

private:
  mutable std::mutex mutex;
  std::set<std::string> symbols;
};

} // namespace unspill::injection
