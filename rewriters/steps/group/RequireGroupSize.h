// Adds reqd_work_group_size, or launch bounds, to a kernel and to its prototypes.
#pragma once

#include "source/edit/Edits.h"

#include <array>

namespace unspill {

/// Does nothing if the kernel requires that size already. Refuses if it requires another.
/// The size must be one that the user stated, or one that no launch passes.
Outcome requireGroupSize(Edits &edits, const clang::FunctionDecl &kernel,
                         const std::array<unsigned, 3> &size);

} // namespace unspill
