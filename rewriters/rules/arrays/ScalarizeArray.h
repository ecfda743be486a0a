// Replaces a private array with one variable per element.
//
//   float w[2];                         float w_0, w_1;
//   for (int i = 0; i < 2; i++)   =>    w_0 = in[0];
//     w[i] = in[i];                     w_1 = in[1];
#pragma once

#include "rules/arrays/ArrayStudy.h"

namespace unspill {

/// Leaves the result in `transaction`, which has no steps yet.
Attempt scalarizeArrays(const Site &site, Transaction &transaction,
                        llvm::ArrayRef<const ArrayStudy *> studies);

/// The registers that the site's function needs as the transaction has it.
unsigned registersNeeded(const Site &site, Transaction transaction);

/// The steps from a goal as it is written to its scalars, for a rule that puts some elsewhere.
/// `beforeSplit` runs once every index is constant or known not to be.
Outcome toScalars(const Site &site, Transaction &transaction, ArrayGoal &goal,
                  llvm::function_ref<Outcome(Transaction &)> beforeSplit = {},
                  llvm::function_ref<Text(std::int64_t)> overflow = {});

} // namespace unspill
