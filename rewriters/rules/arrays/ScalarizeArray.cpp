#include "rules/arrays/ScalarizeArray.h"

#include "analysis/cost/Registers.h"
#include "analysis/memory/Footprint.h"
#include "rules/arrays/BuildGuard.h"
#include "source/text/Suppression.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Guard.h"
#include "steps/emit/PickLanes.h"
#include "steps/emit/SplitArrays.h"
#include "steps/emit/Tidy.h"
#include "steps/expose/ExposeUses.h"
#include "steps/loops/NormalizeLoops.h"
#include "steps/loops/UnrollLoops.h"

#include <cmath>

using namespace clang;

namespace unspill {
namespace {

Outcome normalize(const Site &site, Transaction &transaction, ArrayGoal &goal) {
  if (auto refusal = exposeUses(transaction, goal))
    return refusal;
  return normalizeLoops(transaction, goal, site.settings.blockSize);
}

Outcome toCompact(const Site &site, Transaction &transaction, ArrayGoal &goal) {
  if (auto refusal = normalize(site, transaction, goal))
    return refusal;
  if (auto refusal = transaction.step([&](Edits &edits) { return selectElements(edits, goal); }))
    return refusal;
  return transaction.step([&](Edits &edits) { return markLoops(edits, goal); });
}

/// What decides the form, once the loops are normalised.
struct Normalized {
  unsigned statements = 0;
  bool needsSelects = false;
  bool restsOnBuild = false;
  bool isMarked = true;
  bool canBeCompact = true;
};

Normalized describe(const Transaction &transaction, const ArrayGoal &goal) {
  const Unit &unit = transaction.unit();
  const FunctionDecl &function = transaction.function();
  const Unrolling &unrolling = goal.unrollingIn(unit, function);
  if (unrolling.refusal())
    return {.isMarked = false};
  Normalized code{.statements = unrolling.simulation().size,
                  .restsOnBuild = !unrolling.pins().empty(),
                  .canBeCompact = !goal.subscriptsVectors};
  code.needsSelects = !llvm::all_of(goal.indicesIn(unit, function),
                                    [&](const Expr *index) { return unrolling.isResolved(index); });
  code.isMarked = llvm::all_of(unrolling.loops(), [&](const Stmt *loop) {
    return !unrolling.isUnrolled(loop) || isMarkedUnrolled(unit, loop);
  });
  for (const VarDecl *variable : goal.variablesIn(unit, function)) {
    Pins pins;
    code.restsOnBuild |= !pinSizes(unit, variable, pins) || !pins.empty();
    code.canBeCompact &= variable->getType()->isArrayType();
  }
  return code;
}

/// Holds while no array is more than `scale` times as large as in this build.
Expression sizeTestOf(const Transaction &transaction, const ArrayGoal &goal, double scale) {
  const Unit &unit = transaction.unit();
  Expression test;
  for (const VarDecl *variable : goal.variablesIn(unit, transaction.function())) {
    Pins pins;
    const bool isTyped = hasGenericType(unit, variable);
    if (!variable->getType()->isArrayType() || (pinSizes(unit, variable, pins) && pins.empty()))
      continue;
    Expression size =
        isTyped ? Expression{"sizeof(" + elementTypeOf(unit, variable) + ")"} : Expression{};
    for (const Expression &dimension : sizesOf(unit, variable))
      size = joined(size, BO_Mul, dimension);
    const std::int64_t now = isTyped ? bytesOf(unit.ast(), variable->getType())
                                     : elementCountOf(unit.ast(), variable->getType());
    const Expression fits = binary(size, BO_LE, number(static_cast<std::int64_t>(now * scale)));
    if (!test.text.str().contains(fits.text.str()))
      test = bothConstants(unit, test, fits);
  }
  return test;
}

Outcome checkRegisters(const Site &site, const ArrayStudy &study, unsigned needed) {
  if (needed <= site.budget.registers || site.settings.force)
    return std::nullopt;
  const unsigned group = largestGroupFor(site.settings, needed);
  return Refusal{
      study.subject.message.place,
      "it would take about " + std::to_string(needed) +
          " registers, and a work-item in a group of " + std::to_string(site.budget.largestGroup) +
          " can have " + std::to_string(site.budget.registers),
      group ? "if the host never launches more than " + std::to_string(group) +
                  " work-items per group, say so with --max-work-group-size or --work-group-size"
            : "split the work so that each work-item holds less, or keep the array in a __global "
              "buffer "
              "in which the work-items' elements are interleaved"};
}

/// Decides on the form in the first build, and writes that form in each.
class Scalarizer {
public:
  Scalarizer(const Site &site, ArrayRef<const ArrayStudy *> studies)
      : site(site), studies(studies) {}

  Outcome operator()(Transaction &transaction);

  Attempt result;

private:
  /// Leaves the scalars in `scalars`, and says whether they are the result as they stand.
  Outcome plan(Transaction &scalars, const ArrayGoal &start, bool &isDone);

  const Site &site;
  ArrayRef<const ArrayStudy *> studies;
  bool isPlanned = false;
  bool isCompact = false;
  Expression sizeTest;
  BuildGuard guard;
};

Outcome Scalarizer::plan(Transaction &scalars, const ArrayGoal &start, bool &isDone) {
  const Settings &settings = site.settings;
  const Transaction before = scalars;
  ArrayGoal goal = start;
  if (auto refusal = normalize(site, scalars, goal))
    return refusal;
  const Normalized code = describe(scalars, goal);
  const bool isTooLong = code.statements > settings.longestScalarsForm;
  isCompact = code.canBeCompact &&
              (settings.form == Form::Auto
                   ? !code.needsSelects && goal.pins.empty() && (code.restsOnBuild || isTooLong)
                   : settings.form == Form::Compact);
  isDone = isCompact && code.isMarked && !code.needsSelects && !scalars.hasChanges();
  if (isDone)
    return std::nullopt;

  // Live values are counted on the scalars, whichever form is written.
  if (auto refusal = toScalars(site, scalars, goal))
    return refusal;
  const unsigned needed = registersNeeded(site, scalars);
  if (auto refusal = checkRegisters(site, *studies.front(), needed)) {
    result.lacksRegisters = true;
    return refusal;
  }
  result.notes = {
      isCompact
          ? "its loops get constant trip counts and #pragma unroll, which puts it in registers"
      : code.needsSelects ? "its elements become variables, and selects pick among them"
                          : "its elements become variables, and the loops over it are unrolled"};
  isDone = !isCompact && goal.pins.empty();
  if (!isCompact || code.needsSelects)
    return std::nullopt;

  unsigned words = 0;
  for (const ArrayStudy *study : studies)
    words += study->costs.words;
  // Code may grow with the square of the size, as a sort's does.
  const double scale =
      std::min(1 + (double(site.budget.registers) - needed) / words,
               std::sqrt(double(settings.maxUnrolledStatements) / std::max(1U, code.statements)));
  sizeTest = sizeTestOf(before, start, std::max(1.0, scale));
  return std::nullopt;
}

Outcome Scalarizer::operator()(Transaction &transaction) {
  ArrayGoal start = emptyGoal(site, ScalarizeRule, studies);
  if (auto refusal = startGoal(site, transaction, start, studies))
    return refusal;
  if (!std::exchange(isPlanned, true)) {
    Transaction scalars = transaction;
    bool isDone = false;
    if (auto refusal = plan(scalars, start, isDone))
      return refusal;
    if (isDone) {
      guard.settle();
      transaction = scalars;
      return std::nullopt;
    }
  }

  if (auto refusal = transaction.step([&](Edits &edits) {
        const std::vector<const VarDecl *> arrays = start.variablesIn(edits);
        return sizeTest.text.empty() || arrays.empty() ? std::nullopt
                                                       : guardVariables(edits, arrays, {sizeTest});
      }))
    return refusal;
  if (auto refusal = guard.run(transaction, start, [&](Transaction &attempt, ArrayGoal &goal) {
        return isCompact ? toCompact(site, attempt, goal) : toScalars(site, attempt, goal);
      }))
    return refusal;
  // Another build may have wider elements.
  return isCompact ? std::nullopt
                   : checkRegisters(site, *studies.front(), registersNeeded(site, transaction));
}

} // namespace

unsigned registersNeeded(const Site &site, Transaction transaction) {
  // Variables that are left unused take none.
  transaction.step([](Edits &edits) { return tidy(edits, {}); });
  const Unit &unit = transaction.unit();
  const auto isInRegisters = [&](const VarDecl *array) {
    const Footprint footprint = footprintOf(unit, array, site.settings.maxInlinedNodes);
    return !footprint.runTimeIndex && !footprint.obstacle && footprint.isWritten &&
           wordsOf(unit.ast(), array->getType()) < site.settings.maxRegisters &&
           (!unit.isInText(array->getLocation()) ||
            !isSuppressed(unit.text().str(), unit.offset(array->getLocation()), ScalarizeRule));
  };
  return liveWords(unit, transaction.function(), isInRegisters) +
         wordsHeldByCallers(site.unit, site.function) + site.settings.registerOverhead;
}

Outcome toScalars(const Site &site, Transaction &transaction, ArrayGoal &goal,
                  llvm::function_ref<Outcome(Transaction &)> beforeSplit,
                  llvm::function_ref<Text(std::int64_t)> overflow) {
  if (auto refusal = normalize(site, transaction, goal))
    return refusal;
  if (auto refusal = transaction.step([&](Edits &edits) { return separateArrays(edits, goal); }))
    return refusal;
  if (auto refusal = transaction.step([&](Edits &edits) { return unrollLoops(edits, goal); }))
    return refusal;
  if (auto refusal = transaction.step([&](Edits &edits) { return pickLanes(edits, goal); }))
    return refusal;
  if (auto refusal = beforeSplit ? beforeSplit(transaction) : std::nullopt)
    return refusal;
  return transaction.step([&](Edits &edits) { return splitArrays(edits, goal, overflow); });
}

Attempt scalarizeArrays(const Site &site, Transaction &transaction,
                        ArrayRef<const ArrayStudy *> studies) {
  Scalarizer scalarizer(site, studies);
  scalarizer.result.refusal = transaction.inEveryBuild(scalarizer);
  tidyUp(site.start, transaction);
  return scalarizer.result;
}

} // namespace unspill
