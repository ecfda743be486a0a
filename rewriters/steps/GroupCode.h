// The code with which the work-items of a group act together.
#pragma once

#include "source/Edits.h"
#include "unspill/Settings.h"

namespace unspill {

/// A work-item's place in its group, from 0 to groupItemCount() - 1, as a size_t. `required` is the
/// size that the attribute fixes, if any; it only drops dimensions, so a short last group is fine.
Expression linearLocalId(const GroupSize &required);
Expression groupItemCount(const GroupSize &required);

/// "__local type declarator;" in the file's spelling.
Text localDeclaration(const Unit &unit, const Text &type, const Text &declarator);
inline Text localBarrier() { return "barrier(CLK_LOCAL_MEM_FENCE);"; }

/// Puts `code` first in the function's outermost block, where __local variables must be and where
/// the whole group arrives. Call it once per step. Types declared in the body are not visible there.
Outcome insertAtTop(Edits &edits, const Text &code);

} // namespace unspill
