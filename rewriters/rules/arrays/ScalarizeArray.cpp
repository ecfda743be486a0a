#include "rules/arrays/ScalarizeArray.h"

#include "analysis/memory/ArraySurvey.h"
#include "analysis/cost/Registers.h"
#include "source/builds/Macros.h"
#include "source/text/Suppression.h"
#include "steps/emit/Declarators.h"
#include "steps/expose/ExposeUses.h"
#include "steps/emit/Guard.h"
#include "steps/loops/NormalizeLoops.h"
#include "steps/emit/PickLanes.h"
#include "steps/emit/SplitArrays.h"
#include "steps/emit/Tidy.h"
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

Outcome tidyUp(const Site &site, Transaction &transaction) {
  const llvm::StringSet<> kept = unusedVariablesOf(site.unit, site.function);
  return transaction.step([&](Edits &edits) { return tidy(edits, kept); });
}

Outcome toCompact(const Site &site, Transaction &transaction, ArrayGoal &goal) {
  if (auto refusal = normalize(site, transaction, goal))
    return refusal;
  if (auto refusal = transaction.step([&](Edits &edits) { return selectElements(edits, goal); }))
    return refusal;
  if (auto refusal = transaction.step([&](Edits &edits) { return markLoops(edits, goal); }))
    return refusal;
  return tidyUp(site, transaction);
}

/// A guard names its macros in every build, so code that every build has must name them too.
Outcome checkAlwaysDefined(const Edits &edits, const Pins &pins) {
  const Unit &unit = edits.unit;
  const Range body = unit.extent(edits.function.getBody()->getSourceRange());
  for (const auto &[name, value] : pins) {
    bool isConditional = false;
    bool isCertain = false;
    for (const Word &word : unit.macros().wordsIn(body))
      if (const MacroCall *call = unit.trace().callAt(word.offset);
          call &&
          (word.text == name || llvm::is_contained(call->reaches, &unit.ast().Idents.get(name))))
        (unit.macros().isConditionalWithin(word.offset, body) ? isConditional : isCertain) = true;
    if (isConditional && !isCertain)
      return Refusal{unit.place(edits.function.getLocation()),
                     "it rests on '" + name + "', which only some builds use"};
  }
  return std::nullopt;
}

/// The shape of the normalised code, which decides the form.
struct Shape {
  unsigned statements = 0;
  bool needsSelects = false;
  bool restsOnBuild = false;
  bool isMarked = true;
  bool canBeCompact = true;
};

Shape shapeOf(const Transaction &transaction, const ArrayGoal &goal) {
  const Unit &unit = transaction.unit();
  const FunctionDecl &function = transaction.function();
  const Unrolling &unrolling = goal.unrollingIn(unit, function);
  if (unrolling.refusal())
    return {.isMarked = false};
  Shape shape{.statements = unrolling.simulation().size,
              .restsOnBuild = !unrolling.pins().empty(),
              .canBeCompact = !goal.subscriptsVectors};
  shape.needsSelects = !llvm::all_of(goal.indicesIn(unit, function), [&](const Expr *index) {
    return unrolling.isResolved(index);
  });
  shape.isMarked = llvm::all_of(unrolling.loops(), [&](const Stmt *loop) {
    return !unrolling.isUnrolled(loop) || isMarkedUnrolled(unit, loop);
  });
  for (const VarDecl *variable : goal.variablesIn(unit, function)) {
    Pins pins;
    shape.restsOnBuild |= !pinSizes(unit, variable, pins) || !pins.empty();
    shape.canBeCompact &= variable->getType()->isArrayType();
  }
  return shape;
}

/// Holds while no array is more than `scale` times as large as in this build.
Expression sizeTestOf(const Edits &edits, const ArrayGoal &goal, double scale) {
  const Unit &unit = edits.unit;
  Expression test;
  for (const VarDecl *variable : goal.variablesIn(edits)) {
    Pins pins;
    const bool isTyped = unit.macros().hasConfigurableType(variable);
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
      test = joined(test, BO_LAnd, fits);
  }
  return test;
}

unsigned registersNeeded(const Site &site, const Transaction &transaction) {
  const Unit &unit = transaction.unit();
  const auto isInRegisters = [&](const VarDecl *array) {
    const ArraySurvey survey = surveyArray(unit, array, site.settings.maxInlinedNodes);
    return !survey.runTimeIndex && !survey.obstacle && survey.isWritten &&
           wordsOf(unit.ast(), array->getType()) < site.settings.maxRegisters &&
           (!unit.isInText(array->getLocation()) ||
            !isSuppressed(unit.text().str(), unit.offset(array->getLocation()), ScalarizeRule));
  };
  return liveWords(unit, transaction.function(), isInRegisters) +
         wordsHeldByCallers(site.unit, site.function) + site.settings.registerOverhead;
}

Refusal lacksRegisters(const Site &site, const ArrayStudy &study, unsigned needed,
                       unsigned budget) {
  const unsigned group = largestGroupFor(site.settings, needed);
  return {study.subject.message.place,
          "it would take about " + std::to_string(needed) +
              " registers, and a work-item in a group of " + std::to_string(largestGroupOf(site)) +
              " can have " + std::to_string(budget),
          group
              ? "if the host never launches more than " + std::to_string(group) +
                    " work-items per group, say so with --max-work-group-size or --work-group-size"
              : "split the work so that each work-item holds less, or keep the array in a __global "
                "buffer "
                "in which the work-items' elements are interleaved"};
}

} // namespace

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
  if (auto refusal =
          transaction.step([&](Edits &edits) { return splitArrays(edits, goal, overflow); }))
    return refusal;
  return tidyUp(site, transaction);
}

Outcome withPinsGuarded(const Site &site, Transaction &transaction, const ArrayGoal &start,
                        llvm::function_ref<Outcome(Transaction &, ArrayGoal &)> rewrite) {
  const Transaction unguarded = transaction;
  Pins pins;
  // The least code is guarded first. A loop around that may rest on the build too.
  enum Extent { Nothing, Variables, Function };
  for (const Extent extent : {Nothing, Variables, Function}) {
    transaction = unguarded;
    ArrayGoal goal = start;
    const auto guard = [&](Edits &edits) -> Outcome {
      const auto *body = cast<CompoundStmt>(edits.function.getBody());
      if (auto refusal = checkAlwaysDefined(edits, pins))
        return refusal;
      return extent == Variables
                 ? guardVariables(edits, goal.variablesIn(edits), testOf(pins))
                 : guardStatements(edits, body->body_front(), body->body_back(), testOf(pins));
    };
    if (auto refusal = extent == Nothing ? std::nullopt : transaction.step(guard))
      return refusal;
    if (auto refusal = rewrite(transaction, goal); refusal || goal.pins.empty())
      return refusal;
    pins.merge(goal.pins);
  }
  return Refusal{site.unit.place(site.function.getLocation()),
                 "it rests on build options that no guard can cover"};
}

Scalarized scalarizeArrays(const Site &site, Transaction &transaction,
                           ArrayRef<const ArrayStudy *> studies) {
  const Settings &settings = site.settings;
  ArrayGoal start = emptyGoal(site, ScalarizeRule, studies);
  if (auto refusal = startGoal(site, transaction, start, studies))
    return {refusal};
  Transaction scalars = transaction;
  ArrayGoal goal = start;
  if (auto refusal = normalize(site, scalars, goal))
    return {refusal};
  const Shape shape = shapeOf(scalars, goal);
  const bool isTooLong = !settings.force && shape.statements > settings.longestScalarsForm;
  const bool isCompact = shape.canBeCompact &&
                         (settings.form == Form::Auto ? !shape.needsSelects && goal.pins.empty() &&
                                                            (shape.restsOnBuild || isTooLong)
                                                      : settings.form == Form::Compact);
  if (isCompact && shape.isMarked && !shape.needsSelects && !scalars.hasChanges())
    return {};

  // Live values are counted on the scalars, whichever form is written.
  if (auto refusal = toScalars(site, scalars, goal))
    return {refusal};
  const unsigned needed = registersNeeded(site, scalars);
  const unsigned budget = registersPerItem(settings, largestGroupOf(site));
  if (needed > budget && !settings.force)
    return {lacksRegisters(site, *studies.front(), needed, budget), {}, needed - budget};

  if (!isCompact) {
    const std::string summary =
        shape.needsSelects ? "its elements become variables, and selects pick among them"
                           : "its elements become variables, and the loops over it are unrolled";
    if (!goal.pins.empty())
      return {withPinsGuarded(site, transaction, start,
                              [&](Transaction &t, ArrayGoal &g) { return toScalars(site, t, g); }),
              summary};
    transaction = scalars;
    return {std::nullopt, summary};
  }
  unsigned words = 0;
  for (const ArrayStudy *study : studies)
    words += study->profile.words;
  // Code may grow with the square of the size, as a sort's does.
  const double scale = std::max(1.0, std::min(1 + (double(budget) - needed) / words,
                                              std::sqrt(double(settings.maxUnrolledStatements) /
                                                        std::max(1U, shape.statements))));
  const auto guard = [&](Edits &edits) {
    const Expression test = sizeTestOf(edits, start, scale);
    return test.text.empty() ? std::nullopt : guardVariables(edits, start.variablesIn(edits), test);
  };
  if (auto refusal = shape.needsSelects ? std::nullopt : transaction.step(guard))
    return {refusal};
  return {withPinsGuarded(site, transaction, start,
                          [&](Transaction &t, ArrayGoal &g) { return toCompact(site, t, g); }),
          "its loops get constant trip counts and #pragma unroll, which puts it in registers"};
}

} // namespace unspill
