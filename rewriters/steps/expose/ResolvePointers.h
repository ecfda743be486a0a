// Replaces the pointers into an array by offsets, so that every access names the array.
//
//   float *p = w + 1;        int p_at = 1;
//   *p++ = x;           =>   w[p_at++] = x;
#pragma once

#include "steps/expose/ArrayGoal.h"

namespace unspill {

/// One round, for one array whose helpers are inlined already. Makes no edit once every use of the
/// array is an ElementAccess or the operand of a sizeof.
Outcome resolvePointers(Edits &edits, ArrayGoal &goal, const clang::VarDecl *array);

} // namespace unspill
