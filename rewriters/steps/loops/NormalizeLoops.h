// Gives the loops over the goal's arrays constant trip counts, where that makes indices constant.
#pragma once

#include "source/edit/Transaction.h"
#include "steps/expose/ArrayGoal.h"

namespace unspill {

/// `blockSize` iterations of a hot loop share one test of its run-time bound.
Outcome normalizeLoops(Transaction &transaction, ArrayGoal &goal, unsigned blockSize);

} // namespace unspill
