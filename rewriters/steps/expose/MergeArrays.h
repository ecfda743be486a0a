// Joins arrays that share a pointer, so that the pointer leads into one array alone.
//
//   int even[8], odd[8];                   int even_odd[16];
//   int *from = even, *to = odd;      =>   int *from = even_odd, *to = even_odd + 8;
#pragma once

#include "steps/expose/ArrayGoal.h"

namespace unspill {

/// One round. Makes no edit unless a pointer into `array` may also lead into another array that is
/// declared in the same block. The joint array joins the goal.
Outcome mergeArrays(Edits &edits, ArrayGoal &goal, const clang::VarDecl *array);

} // namespace unspill
