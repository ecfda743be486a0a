// Puts a rewrite that rests on the values of build options under a test of them.
#pragma once

#include "source/edit/Transaction.h"
#include "steps/expose/ArrayGoal.h"

namespace unspill {

using ArraySteps = llvm::function_ref<Outcome(Transaction &, ArrayGoal &)>;

/// The first run finds the guard that the steps need. Later ones, in other builds, repeat it.
class BuildGuard {
public:
  /// Runs `steps` on a copy of `start`.
  Outcome run(Transaction &transaction, const ArrayGoal &start, ArraySteps steps);

  /// Says that the first run needed no guard.
  void settle() { isSettled = true; }

private:
  Outcome attempt(Transaction &transaction, ArrayGoal &goal, ArraySteps steps) const;

  /// The least code is guarded first. A loop around that may rest on the build too.
  enum class Extent { Nothing, Variables, Function };
  Extent extent = Extent::Nothing;
  Pins pins;
  bool isSettled = false;
};

/// Clears up after the steps, where that comes out the same in every build.
void tidyUp(const Transaction &start, Transaction &transaction);

} // namespace unspill
