#include "engine/Passes.h"

namespace unspill {

llvm::ArrayRef<std::vector<Rule>> rounds() {
  static const std::vector<std::vector<Rule>> ordered = {
      // Users' own rules are written against their own code.
      {applyCustomRules},
      // It makes addresses uniform for the rules that follow.
      {replaceGroupIndex},
      // Only a table in constant memory can be copied for the group.
      {moveTables},
      // All that want registers or local memory. Phase gives the order of their rewrites.
      {stageTables, placeArrays, broadcastUniform},
      // Last: whether the attribute hurts depends on the registers that the other rules leave live.
      {addWorkGroupSize},
  };
  return ordered;
}

} // namespace unspill
