#include "engine/Passes.h"

#include <vector>

namespace unspill {

llvm::ArrayRef<Pass> passes() {
  static const std::vector<Pass> ordered = {};
  return ordered;
}

} // namespace unspill
