#include "steps/expose/ExposeUses.h"

#include "source/parse/Lowering.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"
#include "steps/expose/InlineCalls.h"
#include "steps/expose/MergeArrays.h"
#include "steps/expose/PlainForms.h"
#include "steps/expose/ResolvePointers.h"
#include "steps/expose/SplitStructs.h"
#include "steps/expose/Transplant.h"

using namespace clang;

namespace unspill {
namespace {

bool hasEdits(const Edits &edits) { return !edits.empty() || !edits.callsInTheWay().empty(); }

Outcome exposeDeclaration(Edits &edits, const VarDecl *variable) {
  const Unit &unit = edits.unit;

  edits.requireWritten(variable->getLocation());
  return hasEdits(edits) ? std::nullopt : checkFixedLayout(unit, variable);
}

using Filter = llvm::function_ref<bool(const Unit &, const VarDecl *)>;

Outcome exposeOnce(Edits &edits, ArrayGoal &goal, Filter isExposed) {
  const Unit &unit = edits.unit;
  std::vector<const VarDecl *> variables = goal.variablesIn(edits);
  for (const VarDecl *variable : variables)
    if (auto refusal = exposeDeclaration(edits, variable))
      return refusal;
  if (hasEdits(edits))
    return std::nullopt;
  if (isExposed)
    std::erase_if(variables, [&](const VarDecl *variable) { return isExposed(unit, variable); });
  std::vector<Aliases> aliases;
  for (const VarDecl *variable : variables)
    if (!variable->getType()->isVectorType())
      aliases.emplace_back(unit, variable);
  const auto reachesGoal = [&](const Expr *expr) {
    return llvm::any_of(aliases, [&](const Aliases &one) {
      return one.leadsInto(expr) ||
             (holdsArray(expr->getType()) && one.liesIn(expr->IgnoreParenImpCasts()));
    });
  };
  // An element that is only lent can stay an argument.
  const auto refersToGoal = [&](const Expr *operand) {
    return operand &&
           (reachesGoal(operand) ||
            (operand->isGLValue() && !borrowerOf(unit, accessOf(unit, operand)) &&
             llvm::any_of(aliases, [&](const Aliases &one) { return one.liesIn(operand); })));
  };
  const auto isWanted = [&](const CallExpr *call) {
    if (builtinOf(call) || lambdaBehind(call))
      return false;
    if (const CallExpr *closure = closureCalledBy(call);
        closure && llvm::any_of(closure->arguments(), reachesGoal))
      return true;
    const Stmt *user = unit.user(call);
    const auto *assignment = dyn_cast<BinaryOperator>(user);
    const bool fillsGoal =
        holdsArray(call->getType()) &&
        ((assignment && reachesGoal(assignment->getLHS())) ||
         llvm::any_of(variables, [&](const VarDecl *v) { return unit.declaration(v) == user; }));
    return fillsGoal || refersToGoal(objectOf(call)) ||
           llvm::any_of(argumentsOf(call), refersToGoal);
  };
  if (auto refusal = inlineCalls(edits, isWanted); refusal || hasEdits(edits))
    return refusal;

  for (const VarDecl *variable : variables) {
    if (auto refusal = writePlainly(edits, variable); refusal || hasEdits(edits))
      return refusal;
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

Outcome exposeUses(Transaction &transaction, ArrayGoal &goal, Filter isExposed) {
  return transaction.repeat([&](Edits &edits) { return exposeOnce(edits, goal, isExposed); });
}

} // namespace unspill
