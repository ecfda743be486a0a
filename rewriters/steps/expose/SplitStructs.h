// Takes apart a struct or union that holds an array, so that the array is a variable of its own.
//
//   context c;              uint c_len;
//   c.w[i] = c.len;    =>   uint c_w[16];
//                           c_w[i] = c_len;
#pragma once

#include "steps/expose/ArrayGoal.h"

namespace unspill {

/// One round, for one variable whose helpers are inlined already. Its arrays, and the structs that
/// it is copied to or from, join the goal.
Outcome splitStruct(Edits &edits, ArrayGoal &goal, const clang::VarDecl *variable);

} // namespace unspill
