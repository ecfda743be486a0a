// Brings idle work-items to a loop, so that they can load and wait with the others.
//
//   if (gid >= n)                 const bool active = gid < n;
//     return;                     float x;
//   float x = in[gid];     =>     if (active)
//   LOOP                            x = in[gid];
//                                 (a vote) if (any_active) { LOOP }
//                                 if (!active)
//                                   return;
#pragma once

#include "analysis/uniformity/IdleItems.h"
#include "source/edit/Edits.h"

namespace unspill {

struct Vote {
  /// The work-item's flag, and the __local int that says whether any in its group has it.
  std::string active;
  std::string anyActive;
  Expression localId;
  Text barrier;
};

/// `code` for the whole group, unless all its work-items are idle.
Text ifAnyActive(const Unit &unit, const Vote &vote, const Text &code);

/// Replaces `loop` by `code`, which every work-item reaches with its flag `active`.
void keepIdleItems(Edits &edits, const IdleItems &idle, const clang::Stmt *loop, const Text &active,
                   const Text &code);

} // namespace unspill
