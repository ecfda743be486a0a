// Has the group make a broadcast's loads together, and the work-items read them from __local.
#pragma once

#include "analysis/Broadcast.h"
#include "source/Edits.h"

namespace unspill {

Outcome shareLoads(Edits &edits, const Broadcast &broadcast);

} // namespace unspill
