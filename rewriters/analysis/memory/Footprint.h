// All that a variable's storage is used for, through pointers and helpers.
#pragma once

#include "analysis/memory/Reach.h"

namespace unspill {

struct Footprint {
  /// An index or offset that is not plainly constant once constant loops are unrolled.
  const clang::Expr *runTimeIndex = nullptr;
  bool isWritten = false;
  /// The size, in tree nodes, of the helpers that would have to be inlined.
  unsigned helperNodes = 0;
  /// Why its uses cannot all be brought into view.
  Outcome obstacle;
};

/// Stops following helpers once they pass `mostHelperNodes`.
Footprint footprintOf(const Unit &unit, const clang::VarDecl *variable, unsigned mostHelperNodes);

/// Refuses if the helper's body could not stand at the call.
Outcome checkInlinable(const Unit &unit, const clang::CallExpr *call);

} // namespace unspill
