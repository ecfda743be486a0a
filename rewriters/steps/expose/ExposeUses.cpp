#include "steps/expose/ExposeUses.h"

#include "source/builds/Macros.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"
#include "steps/expose/InlineCalls.h"
#include "steps/expose/MergeArrays.h"
#include "steps/expose/ResolvePointers.h"
#include "steps/expose/SplitStructs.h"

using namespace clang;

namespace unspill {
namespace {

bool hasEdits(const Edits &edits) { return !edits.empty() || !edits.callsInTheWay().empty(); }

Outcome checkAllUsesAreSeen(Edits &edits, const VarDecl *variable) {
  const Unit &unit = edits.unit;
  const DeclStmt *declaration = unit.declaration(variable);
  const Range scope = unit.extent(unit.parent(declaration)->getSourceRange());
  // A macro that pastes may name it without a trace.
  for (const DeclRefExpr *use : unit.uses(variable))
    if (use->getLocation().isMacroID() &&
        unit.sources().isWrittenInScratchSpace(unit.sources().getSpellingLoc(use->getLocation())))
      edits.requireWritten(use->getLocation());
  edits.requireWritten(variable->getLocation());
  if (hasEdits(edits))
    return std::nullopt;
  if (auto refusal = checkFixedLayout(unit, variable))
    return refusal;
  if (unit.macros().hasDirectives(declaration->getSourceRange()))
    return unit.macros().checkUnconditional(unit.extent(declaration->getSourceRange()));
  return unit.macros().checkNoHiddenUse(scope, {variable->getName()});
}

Outcome exposeOnce(Edits &edits, ArrayGoal &goal) {
  const Unit &unit = edits.unit;
  const std::vector<const VarDecl *> variables = goal.variablesIn(edits);
  std::vector<Aliases> aliases;
  for (const VarDecl *variable : variables) {
    if (auto refusal = checkAllUsesAreSeen(edits, variable); refusal || hasEdits(edits))
      return refusal;
    if (!variable->getType()->isVectorType())
      aliases.emplace_back(unit, variable);
  }
  const auto reachesGoal = [&](const Expr *expr) {
    return llvm::any_of(aliases, [&](const Aliases &one) {
      return one.leadsInto(expr) ||
             (holdsArray(expr->getType()) && one.liesIn(expr->IgnoreParenImpCasts()));
    });
  };
  const auto isWanted = [&](const CallExpr *call) {
    if (!builtinCalledBy(call).empty())
      return false;
    const Stmt *user = unit.user(call);
    const auto *assignment = dyn_cast<BinaryOperator>(user);
    const bool fillsGoal =
        holdsArray(call->getType()) &&
        ((assignment && reachesGoal(assignment->getLHS())) ||
         llvm::any_of(variables, [&](const VarDecl *v) { return unit.declaration(v) == user; }));
    return fillsGoal || llvm::any_of(call->arguments(), reachesGoal);
  };
  if (auto refusal = inlineCalls(edits, isWanted); refusal || hasEdits(edits))
    return refusal;

  for (const VarDecl *variable : variables) {
    Outcome refusal;
    const DeclStmt *declaration = unit.declaration(variable);
    const bool isArray = variable->getType()->isArrayType();
    if (variable->getType()->isRecordType())
      refusal = splitStruct(edits, goal, variable);
    else if (isArray && hasDimensionsInTypedef(variable) && !declaration->isSingleDecl())
      refusal = separateDeclarators(edits, declaration);
    else if (isArray)
      refusal = mergeArrays(edits, goal, variable);
    if (isArray && !refusal && !hasEdits(edits))
      refusal = resolvePointers(edits, goal, variable);
    if (refusal || hasEdits(edits))
      return refusal;
  }
  return std::nullopt;
}

} // namespace

Outcome exposeUses(Transaction &transaction, ArrayGoal &goal) {
  return transaction.repeat([&](Edits &edits) { return exposeOnce(edits, goal); });
}

} // namespace unspill
