#include "rules/arrays/BuildGuard.h"

#include "steps/emit/Guard.h"
#include "steps/emit/Tidy.h"

using namespace clang;

namespace unspill {

Outcome BuildGuard::attempt(Transaction &transaction, ArrayGoal &goal, ArraySteps steps) const {
  const auto guard = [&](Edits &edits) -> Outcome {
    const auto *body = cast<CompoundStmt>(edits.function.getBody());
    const std::vector<const VarDecl *> variables = goal.variablesIn(edits);
    if (extent == Extent::Nothing || variables.empty())
      return std::nullopt;
    return extent == Extent::Variables
               ? guardVariables(edits, variables, {testOf(edits.unit, pins)})
               : guardStatements(edits, body->body_front(), body->body_back(),
                                 {testOf(edits.unit, pins)});
  };
  if (auto refusal = transaction.step(guard))
    return refusal;
  return steps(transaction, goal);
}

Outcome BuildGuard::run(Transaction &transaction, const ArrayGoal &start, ArraySteps steps) {
  const Transaction unguarded = transaction;
  while (true) {
    transaction = unguarded;
    ArrayGoal goal = start;
    if (auto refusal = attempt(transaction, goal, steps))
      return refusal;
    if (goal.pins.empty()) {
      isSettled = true;
      return std::nullopt;
    }
    if (isSettled || extent == Extent::Function)
      return Refusal{unguarded.unit().place(unguarded.function().getLocation()),
                     "it rests on build options that no guard can cover"};
    pins.merge(goal.pins);
    extent = extent == Extent::Nothing ? Extent::Variables : Extent::Function;
  }
}

void tidyUp(const Transaction &start, Transaction &transaction) {
  const llvm::StringSet<> kept = unusedVariablesOf(start.unit(), start.function());
  if (transaction.hasChanges())
    transaction.inEveryBuild([&](Transaction &attempt) {
      return attempt.step([&](Edits &edits) { return tidy(edits, kept); });
    });
}

} // namespace unspill
