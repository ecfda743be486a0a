#include "engine/Passes.h"

#include "rules/custom/ApplyCustomRules.h"
#include "rules/GroupRules.h"
#include "rules/arrays/PlaceArrays.h"

#include <vector>

namespace unspill {

llvm::ArrayRef<Pass> passes() {
  static const std::vector<Pass> ordered = {
      // Users' own rules are written against their own code.
      applyCustomRules,
      // Early, since it makes addresses uniform for the rules that follow.
      replaceGroupIndex,
      // Before the arrays: a table that is never written needs one copy, not one per work-item.
      stageTables,
      // Before the arrays, which unroll the loops that it tiles.
      broadcastUniformEarly,
      placeArrays,
      // After the arrays where they may want the __local memory, since they gain far more from it.
      broadcastUniformLate,
      // Last: whether the attribute hurts depends on the registers that the other rules leave live.
      addWorkGroupSize,
  };
  return ordered;
}

} // namespace unspill
