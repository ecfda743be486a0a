#include "engine/Passes.h"

#include "ApplyCustomRules.h"

#include <vector>

namespace unspill {

llvm::ArrayRef<Pass> passes() {
  static const std::vector<Pass> ordered = {applyCustomRules};
  return ordered;
}

} // namespace unspill
