// Writes out the loops that the goal's indices need, with what that makes constant folded.
//
//   for (int i = 0; i < 2; i++)       { int i = 0;       <- tidy removes it
//     if (i > 0) a[i] = a[i - 1];  =>   a[1] = a[0]; }
#pragma once

#include "steps/expose/ArrayGoal.h"

namespace unspill {

/// Adds what the result rests on to the goal's pins.
Outcome unrollLoops(Edits &edits, ArrayGoal &goal);

/// Leaves that work to the compiler: puts `#pragma unroll` on those loops.
Outcome markLoops(Edits &edits, const ArrayGoal &goal);

/// Whether a pragma or an attribute asks for the loop to be unrolled completely.
bool isMarkedUnrolled(const Unit &unit, const clang::Stmt *loop);

} // namespace unspill
