// Brings every use of the goal's arrays into view, as a subscript of the array's own name.
#pragma once

#include "source/edit/Transaction.h"
#include "steps/expose/ArrayGoal.h"

namespace unspill {

/// Inlines the helpers that they are passed to, takes apart the structs that hold them, and
/// resolves the pointers into them. Leaves the variables that `isExposed` accepts as they are.
Outcome exposeUses(Transaction &transaction, ArrayGoal &goal,
                   llvm::function_ref<bool(const Unit &, const clang::VarDecl *)> isExposed = {});

} // namespace unspill
