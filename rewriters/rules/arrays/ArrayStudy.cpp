#include "rules/arrays/ArrayStudy.h"

#include "analysis/values/Affine.h"
#include "analysis/memory/ArraySurvey.h"
#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Kernel.h"
#include "analysis/cost/Registers.h"
#include "analysis/uniformity/Uniformity.h"
#include "analysis/cost/Workload.h"
#include "steps/group/Columns.h"
#include "steps/expose/ExposeUses.h"
#include "steps/expose/InlineCalls.h"
#include "steps/loops/NormalizeLoops.h"
#include "steps/emit/Selects.h"

using namespace clang;

namespace unspill {
namespace {

// Limits that `force` does not lift: past them no compiler would cope with the result.
constexpr unsigned MostElements = 8192;
constexpr unsigned MostInlinedNodes = 20'000;
constexpr unsigned MostStatements = 100'000;

/// Work-items that count up and down from the same start stay about this close together.
constexpr double SteppedSpread = 3;
/// Scattered accesses go on getting slower, as the cache fills, up to this many times the lanes.
constexpr double CacheSpread = 4;

/// One place where the function reaches the goal's storage.
struct Touch {
  const Expr *node;
  SmallVector<const Expr *, 2> indices;
  /// The elements that the indices choose among, in each dimension.
  SmallVector<std::int64_t, 2> sizes;
  double words;
  bool writes;
};

std::vector<Touch> touchesOf(const Unit &unit, const VarDecl *variable) {
  std::vector<Touch> touches;
  if (const auto *vector = variable->getType()->getAs<VectorType>()) {
    for (const Expr *index : indicesOf(unit, variable))
      touches.push_back({index, {index}, {vector->getNumElements()}, 1, false});
    return touches;
  }
  for (const ElementAccess &access : elementAccessesOf(unit, variable))
    if (access.access.kind != Access::Unevaluated)
      touches.push_back({access.element, access.indices,
                         dimensionsOf(unit.ast(), variable->getType()),
                         wordsOf(unit.ast(), access.access.target->getType()) *
                             (access.access.kind == Access::Update ? 2.0 : 1.0),
                         access.access.kind != Access::Read});
  return touches;
}

/// The elements that the indices which `varies` accepts can choose among.
double choicesOf(const Unit &unit, const Touch &touch,
                 llvm::function_ref<bool(const Expr *)> varies) {
  double choices = 1;
  for (const auto &[index, size] : llvm::zip(touch.indices, touch.sizes))
    if (varies(index))
      choices *= possibleValuesOf(unit, index, size).count();
  return choices;
}

/// Whether an index differs between work-items only in how many steps they have taken, as the top
/// of a stack does. One that is computed from data scatters.
bool movesInSteps(const Unit &unit, const Uniformity &uniformity, const Expr *index,
                  unsigned depth = 0) {
  constexpr unsigned Deepest = 3;
  const auto affine = affineOf(unit, index);
  return uniformity.isUniform(index) ||
         (affine && depth < Deepest &&
          llvm::all_of(
              affine->terms,
              [&](const auto &term) {
                const VarDecl *variable = variableNamedBy(term.second.expr);
                if (!variable || !unit.declaration(variable))
                  return uniformity.isUniform(term.second.expr);
                const auto isStep = [&](const Expr *write) {
                  const auto *assignment = dyn_cast<BinaryOperator>(write);
                  return !assignment ||
                         (!findUse(assignment->getRHS(), variable) &&
                          movesInSteps(unit, uniformity, assignment->getRHS(), depth + 1));
                };
                return (!variable->getInit() ||
                        movesInSteps(unit, uniformity, variable->getInit(), depth + 1)) &&
                       llvm::all_of(
                           writesIn(unit, variable, unit.parent(unit.declaration(variable))),
                           isStep);
              }));
}

void profileAsWritten(const Site &site, const Transaction &exposed, const ArrayGoal &goal,
                      const ArraySurvey &survey, ArrayStudy &study) {
  const Unit &unit = exposed.unit();
  const FunctionDecl &function = exposed.function();
  ArrayProfile &profile = study.profile;
  Workload workload(unit, site.settings.assumedTrips);
  const Uniformity uniformity(function, site.settings.workGroupSize);
  const Unrolling &unrolling = goal.unrollingIn(unit, function);
  study.notInRegisters = unrolling.refusal();
  profile.work = profile.workInRegisters = workload.work(function.getBody());
  bool fitsColumns = !goal.subscriptsVectors;
  const Expr *runTimeIndex = nullptr;
  for (const VarDecl *variable : goal.variablesIn(unit, function)) {
    profile.words += wordsOf(unit.ast(), variable->getType());
    fitsColumns &= variable->getType()->isArrayType();
    study.columnBytes += fitsColumns ? columnBytesOf(unit, variable) : 0;
    for (const Touch &touch : touchesOf(unit, variable)) {
      const auto isRunTime = [&](const Expr *index) {
        if (!unrolling.refusal())
          return !unrolling.isResolved(index);
        // A compiler gives up on loops that are too long as well, but not on a conditional.
        return (survey.runTimeIndex || unrolling.simulation().isTooLarge) &&
               !fixedValue(unit, index);
      };
      const auto isStepped = [&](const Expr *index) {
        return !isRunTime(index) || movesInSteps(unit, uniformity, index);
      };
      const double moved = workload.executions(touch.node) * touch.words;
      const double choices = choicesOf(unit, touch, [&](const Expr *index) {
        return isRunTime(index) && !uniformity.isUniform(index);
      });
      profile.wordsMoved += moved;
      profile.scatter +=
          moved * (std::min<double>(choices, llvm::all_of(touch.indices, isStepped)
                                                 ? SteppedSpread
                                                 : CacheSpread * site.settings.lanes) -
                   1);
      if (const auto *found = llvm::find_if(touch.indices, isRunTime);
          found != touch.indices.end() && !runTimeIndex)
        runTimeIndex = *found;
    }
  }
  if (!fitsColumns)
    study.columnBytes = 0;
  profile.isInScratch = runTimeIndex && profile.words > site.settings.indexableRegisterWords;
  if (runTimeIndex)
    study.subject.notes.push_back(
        {unit.place(runTimeIndex),
         "indexed by " + unit.quote(runTimeIndex) + ", which is known only at run time"});
}

Outcome profileInRegisters(const Site &site, Transaction transaction, ArrayGoal goal,
                           ArrayStudy &study) {
  const Transaction exposed = transaction;
  if (auto refusal = normalizeLoops(transaction, goal, site.settings.blockSize))
    return refusal;
  const Unit &unit = transaction.unit();
  const FunctionDecl &function = transaction.function();
  const Unrolling &unrolling = goal.unrollingIn(unit, function);
  if (unrolling.refusal())
    return unrolling.refusal();
  ArrayProfile &profile = study.profile;
  // A compiler unrolls a loop that the data can stop, and then merges its copies again.
  profile.isInScratch |=
      &unit != &exposed.unit() && profile.words > site.settings.indexableRegisterWords;
  Workload workload(unit, site.settings.assumedTrips);
  for (const VarDecl *variable : goal.variablesIn(unit, function))
    for (const Touch &touch : touchesOf(unit, variable)) {
      const double choices =
          choicesOf(unit, touch, [&](const Expr *index) { return !unrolling.isResolved(index); });
      if (touch.node == touch.indices.front() && !unrolling.isResolved(touch.node) &&
          !isa<ArraySubscriptExpr>(unit.user(touch.node)))
        return Refusal{unit.place(touch.node), "this mask is known only at run time"};
      profile.wordsSelected += workload.executions(touch.node) * touch.words * (choices - 1);
    }
  // A sweep tests every position, whichever it acts on.
  profile.workInRegisters =
      std::max(profile.work, std::min(workload.work(function.getBody()), 2 * profile.work));
  return std::nullopt;
}

bool isOwn(const Site &site, const VarDecl *variable) {
  return variable->getDeclContext() == &site.function;
}

bool isWatched(const Site &site, const VarDecl *variable) {
  return isPrivate(variable) && (site.isEnabled(ScalarizeRule, variable->getLocation()) ||
                                 site.isEnabled(LocalizeRule, variable->getLocation()));
}

/// The variables of one function that have the same name and type share their fate. Most are copies
/// that unrolling made, and a later run could not tell those from the rest.
std::vector<const VarDecl *> namesakesOf(const Site &site, const VarDecl *variable) {
  std::vector<const VarDecl *> namesakes;
  forEachVariable(cast<FunctionDecl>(variable->getDeclContext())->getBody(),
                  [&](const VarDecl *other) {
                    if (other->getDeclName() == variable->getDeclName() &&
                        site.unit.ast().hasSameType(other->getType(), variable->getType()) &&
                        isWatched(site, other))
                      namesakes.push_back(other);
                  });
  return namesakes;
}

ArraySurvey surveyAll(const Site &site, ArrayRef<const VarDecl *> variables) {
  ArraySurvey all;
  for (const VarDecl *variable : variables) {
    const ArraySurvey one =
        surveyArray(site.unit, variable,
                    site.settings.force ? MostInlinedNodes : site.settings.maxInlinedNodes);
    all.runTimeIndex = all.runTimeIndex ? all.runTimeIndex : one.runTimeIndex;
    all.helperNodes += one.helperNodes;
    all.obstacle = all.obstacle ? all.obstacle : one.obstacle;
    // A table with other than constant values is written by its initialiser.
    all.isWritten |= one.isWritten || !variable->getInit() ||
                     !variable->getInit()->isConstantInitializer(site.unit.ast(), false);
  }
  return all;
}

/// Nothing if the variable is no concern of these rules.
std::optional<ArrayStudy> study(const Site &site, const VarDecl *variable) {
  const Unit &unit = site.unit;
  const Settings &settings = site.settings;
  const QualType type = variable->getType();
  if (unit.ast().getBaseElementType(type).isVolatileQualified() || type->isIncompleteType() ||
      bytesOf(unit.ast(), type) == 0)
    return std::nullopt;
  const std::vector<const VarDecl *> namesakes = namesakesOf(site, variable);
  if (llvm::all_of(namesakes, [&](const VarDecl *one) { return unit.uses(one).empty(); }))
    return std::nullopt;
  const ArraySurvey survey = surveyAll(site, namesakes);
  const std::int64_t bytes = bytesOf(unit.ast(), type);
  const bool isSmall =
      (bytes <= settings.smallArrayBytes || type->isVectorType()) && !settings.force;
  // A compiler keeps a table that is never written in constant memory, not in scratch.
  const bool isTable = !survey.isWritten;
  if ((!survey.runTimeIndex && (isSmall || !isOwn(site, variable))) || (isTable && !settings.force))
    return std::nullopt;

  ArrayStudy study{variable, {.message = {unit.place(variable->getLocation())}}, survey.obstacle};
  if (elementCountOf(unit.ast(), type) > MostElements)
    study.obstacle =
        Refusal{study.subject.message.place,
                "it has more than " + std::to_string(MostElements) + " elements",
                "give each work-item a part of a __global buffer, interleaved with the others"};
  Transaction transaction = site.begin();
  ArrayGoal goal = emptyGoal(
      site, site.isEnabled(ScalarizeRule, variable->getLocation()) ? ScalarizeRule : LocalizeRule,
      &study);
  // Inlining is slow, and would only confirm that these indices are constant.
  const bool isPlainlyConstant =
      !survey.runTimeIndex && survey.helperNodes > 0 && settings.home == Home::Auto;
  if (isPlainlyConstant)
    study.profile.words = wordsOf(unit.ast(), type);
  if (!study.obstacle && !isPlainlyConstant)
    study.obstacle = startGoal(site, transaction, goal, &study);
  if (!study.obstacle && !isPlainlyConstant)
    study.obstacle = exposeUses(transaction, goal);
  if (!study.obstacle && !isPlainlyConstant) {
    profileAsWritten(site, transaction, goal, survey, study);
    if (!study.notInRegisters && mayGain(study.profile, settings))
      study.notInRegisters = profileInRegisters(site, transaction, goal, study);
    if (!study.profile.isInScratch && (isSmall || !isOwn(site, variable)))
      return std::nullopt;
  }
  const bool isCertain =
      study.obstacle ? survey.runTimeIndex != nullptr : study.profile.isInScratch;
  study.subject.message.text = quote(variable) + " (" + std::to_string(bytes) + " bytes) " +
                               (isCertain ? "is" : "may be") + " kept in scratch memory";
  return study;
}

} // namespace

ArrayGoal emptyGoal(const Site &site, StringRef rule, ArrayRef<const ArrayStudy *> studies) {
  // A loop may always be as long as the array, forwards and back.
  unsigned trips = site.settings.maxUnrolledTrips;
  for (const ArrayStudy *study : studies)
    trips = std::max<unsigned>(trips, wordsOf(site.unit.ast(), study->variable->getType()) *
                                              (study->variable->getType()->isArrayType() ? 1 : 4) +
                                          2);
  return {rule.str(),
          {trips, site.settings.force ? MostStatements : site.settings.maxUnrolledStatements}};
}

Outcome startGoal(const Site &site, Transaction &transaction, ArrayGoal &goal,
                  ArrayRef<const ArrayStudy *> studies) {
  llvm::StringSet<> owners;
  std::set<Origin> origins;
  for (const ArrayStudy *study : studies) {
    if (!isOwn(site, study->variable))
      owners.insert(cast<FunctionDecl>(study->variable->getDeclContext())->getName());
    for (const VarDecl *variable : namesakesOf(site, study->variable)) {
      goal.add(site.unit, variable);
      if (!isOwn(site, variable))
        origins.insert(originOf(site.unit, variable));
    }
  }
  if (owners.empty())
    return std::nullopt;
  const auto leadsToOwner = [&](const CallExpr *call) {
    const FunctionDecl *callee = definitionCalledBy(call);
    return callee && llvm::any_of(functionsReachedBy(*callee), [&](const FunctionDecl *f) {
             return owners.contains(f->getName());
           });
  };
  if (auto refusal =
          transaction.repeat([&](Edits &edits) { return inlineCalls(edits, leadsToOwner); }))
    return refusal;
  // Inlining may have renamed them.
  forEachVariable(transaction.function().getBody(), [&](const VarDecl *variable) {
    if (origins.contains(originOf(transaction.unit(), variable)))
      goal.add(transaction.unit(), variable);
  });
  return std::nullopt;
}

unsigned largestGroupOf(const Site &site) {
  const GroupSize &stated = site.settings.workGroupSize;
  const unsigned assumed = stated ? itemCount(*stated) : unsigned{site.settings.maxWorkGroupSize};
  // A helper runs in the groups of every kernel that reaches it, and a shared one in those of
  // unknown kernels.
  unsigned largest = site.unit.isShared() && !isKernel(site.function) ? assumed : 0;
  for (const FunctionDecl *kernel : site.unit.functions())
    if (isKernel(*kernel) && (kernel == &site.function ||
                              (!isKernel(site.function) &&
                               llvm::is_contained(functionsReachedBy(*kernel), &site.function)))) {
      const GroupSize required = requiredGroupSize(site.unit, *kernel).fixed();
      largest = std::max(largest, required ? itemCount(*required) : assumed);
    }
  return largest ? largest : assumed;
}

std::vector<ArrayStudy> studyArrays(const Site &site) {
  std::vector<ArrayStudy> studies;
  std::set<std::tuple<const DeclContext *, StringRef, const void *>> seen;
  const auto consider = [&](const VarDecl *variable) {
    const QualType type = variable->getType();
    const bool mayMatter =
        holdsArray(type) || (type->isVectorType() && !indicesOf(site.unit, variable).empty());
    if (mayMatter && isWatched(site, variable) &&
        seen.emplace(variable->getDeclContext(), variable->getName(),
                     type.getCanonicalType().getAsOpaquePtr())
            .second)
      if (auto found = study(site, variable))
        studies.push_back(std::move(*found));
  };
  forEachVariable(site.function.getBody(), consider);
  // Only a kernel can declare __local memory, so it also speaks for the arrays of its helpers.
  if (isKernel(site.function) && site.isEnabled(LocalizeRule))
    for (const FunctionDecl *helper : functionsReachedBy(site.function)) {
      unsigned nodes = 0;
      forEach(helper->getBody(), [&](const Stmt *) { ++nodes; });
      if (helper != &site.function && site.unit.isInText(helper->getLocation()) &&
          nodes <= (site.settings.force ? MostInlinedNodes : site.settings.maxInlinedNodes))
        forEachVariable(helper->getBody(), consider);
    }
  return studies;
}

} // namespace unspill
