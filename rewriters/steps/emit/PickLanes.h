// Names the lanes that subscripts and shuffles pick from the goal's vectors.
//
//   v[2] + v[k]                      =>   v.s2 + (k == 0 ? v.s0 : ...)
//   shuffle(v, (uint4)(1, 2, 3, 0))  =>   v.s1230
#pragma once

#include "steps/expose/ArrayGoal.h"

namespace unspill {

Outcome pickLanes(Edits &edits, const ArrayGoal &goal);

} // namespace unspill
