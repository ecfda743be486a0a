// Has the group make a broadcast's loads together, and the work-items read them from __local.
#pragma once

#include "analysis/uniformity/Broadcast.h"
#include "source/edit/Edits.h"

namespace unspill {

Outcome shareLoads(Edits &edits, const Broadcast &broadcast);

} // namespace unspill
