#include "rules/arrays/ArrayStudy.h"

#include "analysis/cost/Registers.h"
#include "analysis/cost/Traffic.h"
#include "analysis/loops/CountedLoop.h"
#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Elements.h"
#include "source/parse/Lowering.h"
#include "steps/expose/ExposeUses.h"
#include "steps/expose/InlineCalls.h"
#include "steps/group/Columns.h"
#include "steps/loops/NormalizeLoops.h"

#include <llvm/ADT/MapVector.h>

using namespace clang;

namespace unspill {
namespace {

using Studies = ArrayRef<ArrayStudy *>;
/// What has become of each study's variables in a transaction.
using Heirs = std::vector<std::vector<const VarDecl *>>;

bool isOwn(const Site &site, const VarDecl *variable) {
  return variable->getDeclContext() == &site.function;
}

bool isSmall(const Site &site, const VarDecl *variable) {
  return bytesOf(site.unit.ast(), variable->getType()) <= site.settings.smallArrayBytes ||
         (variable->getType()->isVectorType() && !site.settings.force);
}

/// Empty if the steps have tied the arrays together, so that each must be studied alone.
Heirs heirsOf(const Site &site, const Transaction &transaction, const ArrayGoal &goal,
              Studies studies) {
  const std::vector<const VarDecl *> all =
      goal.variablesIn(transaction.unit(), transaction.function());
  if (studies.size() == 1)
    return {all};
  std::map<Origin, size_t> owners;
  for (const auto [index, study] : llvm::enumerate(studies))
    for (const VarDecl *variable : study->namesakes)
      owners[originOf(site.unit, variable)] = index;
  Heirs heirs(studies.size());
  for (const VarDecl *variable : all) {
    const auto owner = owners.find(originOf(transaction.unit(), variable));
    if (owner == owners.end())
      return {};
    heirs[owner->second].push_back(variable);
  }
  return goal.subscriptsVectors || llvm::any_of(heirs, [](const auto &own) { return own.empty(); })
             ? Heirs()
             : heirs;
}

/// Counts the accesses as they are written.
class AccessCounter {
public:
  AccessCounter(const Site &site, const Unit &unit, const FunctionDecl &function)
      : settings(site.settings), unit(unit), workload(unit, settings, settings.assumedTrips),
        uniformity(unit, function, settings.workGroupSize, Purpose::Estimate),
        work(workload.work(function.getBody())),
        reloads(reloadsIn(unit, function, uniformity, workload)) {}

  void count(ArrayStudy &study, ArrayRef<const VarDecl *> variables,
             llvm::function_ref<bool(const Touch &, const Expr *)> isRunTime);

private:
  const Settings &settings;
  const Unit &unit;
  Workload workload;
  Uniformity uniformity;
  const double work, reloads;
};

void AccessCounter::count(ArrayStudy &study, ArrayRef<const VarDecl *> variables,
                          llvm::function_ref<bool(const Touch &, const Expr *)> isRunTime) {
  ArrayCosts &costs = study.costs = {.work = work, .reloads = reloads, .workInRegisters = work};
  const Expr *runTimeIndex = nullptr;
  bool fitsColumns = true;
  for (const VarDecl *variable : variables) {
    costs.words += wordsOf(unit.ast(), variable->getType());
    costs.bytes += bytesOf(unit.ast(), variable->getType());
    fitsColumns &= variable->getType()->isArrayType();
    study.columnBytes = fitsColumns ? study.columnBytes + columnBytesOf(unit, variable) : 0;
    for (const Touch &touch : touchesOf(unit, variable, workload)) {
      const auto varies = [&](const Expr *index) { return isRunTime(touch, index); };
      addTraffic(unit, touch, varies, uniformity, settings, costs);
      if (const auto *found = llvm::find_if(touch.indices, varies);
          found != touch.indices.end() && !runTimeIndex)
        runTimeIndex = *found;
    }
  }
  costs.isInScratch = runTimeIndex && costs.words > settings.indexableRegisterWords;
  if (runTimeIndex)
    study.subject.notes.push_back(
        {unit.place(runTimeIndex),
         "indexed by " + unit.quote(runTimeIndex) + ", which is known only at run time"});
}

/// Counts the selects that are left once the loops are normalised. `isJoint` says that `all` may
/// hold the variables of other studies too.
void studyInRegisters(const Site &site, const Transaction &exposed, const ArrayGoal &all,
                      bool isJoint, Studies studies) {
  Transaction transaction = exposed;
  ArrayGoal goal = all;
  if (std::set<Origin> origins; isJoint) {
    for (const ArrayStudy *study : studies)
      for (const VarDecl *variable : study->namesakes)
        origins.insert(originOf(site.unit, variable));
    goal.keepOnly(origins);
  }
  Outcome refusal = normalizeLoops(transaction, goal, site.settings.blockSize);
  const Unit &unit = transaction.unit();
  const FunctionDecl &function = transaction.function();
  if (!refusal)
    refusal = goal.unrollingIn(unit, function).refusal();
  const Heirs heirs = refusal ? Heirs() : heirsOf(site, transaction, goal, studies);
  if (heirs.empty() && studies.size() > 1 && !transaction.hasEnded()) {
    studyInRegisters(site, exposed, all, isJoint, studies.take_front(studies.size() / 2));
    return studyInRegisters(site, exposed, all, isJoint, studies.drop_front(studies.size() / 2));
  }
  if (refusal) {
    for (ArrayStudy *study : studies)
      study->notInRegisters = refusal;
    return;
  }

  const Unrolling &unrolling = goal.unrollingIn(unit, function);
  Workload workload(unit, site.settings, site.settings.assumedTrips);
  const double work = workload.work(function.getBody());
  for (const auto [study, variables] : llvm::zip(studies, heirs)) {
    ArrayCosts &costs = study->costs;
    for (const VarDecl *variable : variables) {
      // A compiler unrolls a loop that the data can stop, and then merges its copies again.
      costs.isInScratch |= goal.normalized.contains(originOf(unit, variable)) &&
                           costs.words > site.settings.indexableRegisterWords;
      for (const Touch &touch : touchesOf(unit, variable, workload)) {
        if (touch.node == touch.indices.front() && !unrolling.isResolved(touch.node) &&
            !isa<ArraySubscriptExpr>(unit.user(touch.node)))
          study->notInRegisters =
              Refusal{unit.place(touch.node), "this mask is known only at run time"};
        const auto isLeft = [&](const Expr *index) { return !unrolling.isResolved(index); };
        costs.wordsSelected += touch.words * (choicesOf(unit, touch, isLeft) - 1);
      }
    }
    // A sweep tests every position, whichever it acts on. The arrays share what that adds.
    costs.workInRegisters =
        costs.work + std::clamp(work - costs.work, 0.0, costs.work) / double(studies.size());
  }
}

/// For an array whose helpers cannot be inlined. They may still take its columns.
void studyThroughHelpers(const Site &site, ArrayStudy &study, const Refusal &obstacle) {
  const auto canPass = [&](const VarDecl *variable) { return canPassColumns(site.unit, variable); };
  if (!isOwn(site, study.variable) || !llvm::all_of(study.namesakes, canPass) ||
      study.footprint.helperNodes > site.settings.forcedInlinedNodes) {
    study.obstacle = obstacle;
    return;
  }
  study.notInRegisters = obstacle;
  AccessCounter(site, site.unit, site.function)
      .count(study, study.namesakes, [&](const Touch &touch, const Expr *index) {
        return !followsCounters(site.unit, index, touch.calls);
      });
}

/// Tries the first steps on all the arrays at once, so that the function is parsed as often for
/// many as for one.
void studyTogether(const Site &site, Studies studies) {
  Transaction transaction = site.start;
  const bool mayScalarize = site.isEnabled(ScalarizeRule, studies.front()->variable->getLocation());
  ArrayGoal goal = emptyGoal(site, mayScalarize ? ScalarizeRule : LocalizeRule, studies);
  Outcome obstacle = startGoal(site, transaction, goal, studies);
  if (!obstacle)
    obstacle = exposeUses(transaction, goal);
  const Unit &unit = transaction.unit();
  const Heirs heirs = obstacle ? Heirs() : heirsOf(site, transaction, goal, studies);
  const Unrolling *unrolling =
      heirs.empty() ? nullptr : &goal.unrollingIn(unit, transaction.function());
  if (studies.size() > 1 && !transaction.hasEnded() &&
      (!unrolling || unrolling->simulation().isTooLarge)) {
    studyTogether(site, studies.take_front(studies.size() / 2));
    return studyTogether(site, studies.drop_front(studies.size() / 2));
  }
  if (!unrolling) {
    for (ArrayStudy *study : studies)
      studyThroughHelpers(site, *study, obstacle.value_or(Refusal{}));
    return;
  }

  AccessCounter counter(site, unit, transaction.function());
  std::vector<ArrayStudy *> promising;
  for (const auto [study, variables] : llvm::zip(studies, heirs)) {
    counter.count(*study, variables, [&](const Touch &, const Expr *index) {
      if (!unrolling->refusal())
        return !unrolling->isResolved(index);
      // A compiler gives up on loops that are too long as well, but not on irregular ones.
      return (study->footprint.runTimeIndex || unrolling->simulation().isTooLarge) &&
             !fixedValue(unit, index);
    });
    if (goal.subscriptsVectors)
      study->columnBytes = 0;
    study->notInRegisters = unrolling->refusal();
    if (!study->notInRegisters && (site.settings.force || mayGain(study->costs, site.settings)))
      promising.push_back(study);
  }

  if (!promising.empty())
    studyInRegisters(site, transaction, goal, studies.size() > 1, promising);
}

Footprint jointFootprintOf(const Site &site, ArrayRef<const VarDecl *> variables) {
  Footprint all;
  for (const VarDecl *variable : variables) {
    Footprint one = footprintOf(site.unit, variable, site.settings.maxInlinedNodes);
    // Columns need no inlining, so look further.
    if (one.obstacle && canPassColumns(site.unit, variable)) {
      const Outcome tooLarge = one.obstacle;
      one = footprintOf(site.unit, variable, site.settings.forcedInlinedNodes);
      one.obstacle = tooLarge;
    }
    all.runTimeIndex = all.runTimeIndex ? all.runTimeIndex : one.runTimeIndex;
    all.helperNodes += one.helperNodes;
    all.obstacle = all.obstacle ? all.obstacle : one.obstacle;
    // A table with other than constant values is written by its initialiser.
    all.isWritten |= one.isWritten || !variable->getInit() || !isPlainData(variable->getType()) ||
                     !variable->getInit()->isConstantInitializer(site.unit.ast(), false);
  }
  return all;
}

/// The variables that the rules watch, with those of one function, name and type together.
std::vector<std::vector<const VarDecl *>> findVariables(const Site &site) {
  llvm::MapVector<std::tuple<const DeclContext *, StringRef, const void *>,
                  std::vector<const VarDecl *>>
      found;
  const auto consider = [&](const VarDecl *variable) {
    const QualType type = variable->getType();
    if ((holdsArray(type) || (type->isVectorType() && !indicesOf(site.unit, variable).empty())) &&
        isPrivate(variable) && !variable->isImplicit() &&
        isa<FunctionDecl>(variable->getDeclContext()) &&
        !site.unit.ast().getBaseElementType(type).isVolatileQualified() &&
        !type->isIncompleteType() && bytesOf(site.unit.ast(), type) > 0 &&
        (site.isEnabled(ScalarizeRule, variable->getLocation()) ||
         site.isEnabled(LocalizeRule, variable->getLocation())))
      found[{variable->getDeclContext(), variable->getName(),
             type.getCanonicalType().getAsOpaquePtr()}]
          .push_back(variable);
  };
  forEachVariable(site.function.getBody(), consider);
  // Only a kernel can declare __local memory, so it also speaks for the arrays of its helpers.
  if (isKernel(site.function) && site.isEnabled(LocalizeRule))
    for (const FunctionDecl *helper : functionsReachedBy(site.function)) {
      if (helper == &site.function || !site.unit.isInText(helper->getLocation()))
        continue;
      unsigned nodes = 0;
      forEach(helper->getBody(), [&](const Stmt *) { ++nodes; });
      if (nodes <= site.settings.maxInlinedNodes)
        forEachVariable(helper->getBody(), consider);
    }
  return {llvm::make_second_range(found).begin(), llvm::make_second_range(found).end()};
}

} // namespace

ArrayGoal emptyGoal(const Site &site, StringRef rule, ArrayRef<const ArrayStudy *> studies) {
  // A loop may always be as long as the array, forwards and back.
  unsigned trips = site.settings.maxUnrolledTrips;
  for (const ArrayStudy *study : studies)
    trips = std::max<unsigned>(trips, wordsOf(site.unit.ast(), study->variable->getType()) *
                                              (study->variable->getType()->isArrayType() ? 1 : 4) +
                                          2);
  return {rule.str(), {trips, site.settings.maxUnrolledStatements, site.settings.smallBodyNodes}};
}

Outcome startGoal(const Site &site, Transaction &transaction, ArrayGoal &goal,
                  ArrayRef<const ArrayStudy *> studies) {
  llvm::StringSet<> owners;
  std::set<Origin> origins;
  for (const ArrayStudy *study : studies) {
    if (!isOwn(site, study->variable))
      owners.insert(cast<FunctionDecl>(study->variable->getDeclContext())->getNameAsString());
    for (const VarDecl *variable : study->namesakes) {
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
             return owners.contains(f->getNameAsString());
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

std::vector<ArrayStudy> studyArrays(const Site &site) {
  const Unit &unit = site.unit;
  const Settings &settings = site.settings;
  std::vector<ArrayStudy> studies;
  for (std::vector<const VarDecl *> &namesakes : findVariables(site)) {
    const VarDecl *variable = namesakes.front();
    if (llvm::all_of(namesakes, [&](const VarDecl *one) { return unit.uses(one).empty(); }))
      continue;
    Footprint footprint = jointFootprintOf(site, namesakes);
    // A compiler keeps a table that is never written in constant memory, not in scratch.
    if ((footprint.runTimeIndex || (!isSmall(site, variable) && isOwn(site, variable))) &&
        (footprint.isWritten || settings.force))
      studies.push_back({variable,
                         std::move(namesakes),
                         std::move(footprint),
                         {.message = {unit.place(variable->getLocation())}}});
  }

  std::vector<ArrayStudy *> arrays;

  for (ArrayStudy &study : studies) {
    const QualType type = study.variable->getType();
    const Footprint &footprint = study.footprint;
    if (elementCountOf(unit.ast(), type) > settings.maxArrayElements) {
      study.obstacle =
          Refusal{study.subject.message.place,
                  "it has more than " + std::to_string(settings.maxArrayElements) + " elements",
                  "give each work-item a part of a __global buffer, interleaved with the others"};
    } else if (footprint.obstacle) {
      studyThroughHelpers(site, study, *footprint.obstacle);
    } else if (!footprint.runTimeIndex && footprint.helperNodes > 0 &&
               settings.home == Home::Auto) {
      // Inlining is slow, and would only confirm that these indices are constant.
      study.costs.words = wordsOf(unit.ast(), type);
    } else if (type->isArrayType() && isOwn(site, study.variable)) {
      arrays.push_back(&study);
    } else {
      studyTogether(site, &study);
    }
  }
  if (!arrays.empty())
    studyTogether(site, arrays);

  std::erase_if(studies, [&](const ArrayStudy &study) {
    return !study.obstacle && !study.costs.isInScratch &&
           (isSmall(site, study.variable) || !isOwn(site, study.variable));
  });
  for (ArrayStudy &study : studies) {
    const bool isCertain =
        study.obstacle ? study.footprint.runTimeIndex != nullptr : study.costs.isInScratch;
    study.subject.message.text = quote(study.variable) + " (" +
                                 std::to_string(bytesOf(unit.ast(), study.variable->getType())) +
                                 " bytes) " + (isCertain ? "is" : "may be") +
                                 " kept in scratch memory";
  }
  return studies;
}

} // namespace unspill
