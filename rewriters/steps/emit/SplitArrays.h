// Gives each element of the goal's arrays a variable of its own.
//
//   float w[2] = {1};        float w_0 = 1, w_1 = 0;
//   w[1] += w[k];       =>   w_1 += k == 0 ? w_0 : w_1;
#pragma once

#include "steps/expose/ArrayGoal.h"

namespace unspill {

/// Names the home of an element, counted through all dimensions, that does not get a variable.
/// Gives empty text for one that does.
using Overflow = llvm::function_ref<Text(std::int64_t position)>;

/// Gives the arrays declarations of their own, where theirs can be split, so that the lists of
/// scalars do not run together.
Outcome separateArrays(Edits &edits, const ArrayGoal &goal);

/// Adds what the arrays' sizes rest on to the goal's pins.
Outcome splitArrays(Edits &edits, ArrayGoal &goal, Overflow overflow = {});

/// Keeps the arrays, and only turns their run-time indices into choices among literal ones.
Outcome selectElements(Edits &edits, ArrayGoal &goal);

} // namespace unspill
