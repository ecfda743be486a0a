#include "analysis/memory/Footprint.h"

#include "analysis/loops/CountedLoop.h"
#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Effects.h"
#include "source/parse/Lowering.h"

using namespace clang;

namespace unspill {
namespace {

class Tracer {
public:
  Tracer(const Unit &unit, unsigned mostHelperNodes)
      : unit(unit), mostHelperNodes(mostHelperNodes) {}

  void follow(const VarDecl *variable);

  Footprint result;

private:
  void followUse(const Expr *use);
  void followLambda(const Reach &reach);
  void followInto(const Reach &reach);
  Refusal escape(const Reach &reach) const;

  const Unit &unit;
  unsigned mostHelperNodes;
  /// The calls that lead to the helper that is being looked at, outermost first.
  std::vector<const CallExpr *> calls;
};

Refusal Tracer::escape(const Reach &reach) const {
  if (const auto *call = dyn_cast<CallExpr>(reach.whole)) {
    if (!builtinOf(call))
      if (auto refusal = checkInlinable(unit, call))
        return *refusal;
    return {unit.place(call),
            "it is passed to " + quote(call->getDirectCallee()) + ", which needs it in memory"};
  }
  const Stmt *user = unit.user(reach.whole);
  if (const Expr *target = user ? storedBy(user) : nullptr)
    return {unit.place(user), "its address is stored in " + unit.quote(target)};
  return {unit.place(reach.whole), "its address is used as a value here",
          "use its elements, not a pointer to them"};
}

void Tracer::followInto(const Reach &reach) {
  const auto *call = cast<CallExpr>(reach.whole);
  if (lambdaBehind(call))
    return followLambda(reach);
  const FunctionDecl *helper = definitionCalledBy(call);
  if (!result.obstacle)
    result.obstacle = checkInlinable(unit, call);
  if (result.helperNodes <= mostHelperNodes)
    forEach(helper->getBody(), [&](const Stmt *) { ++result.helperNodes; });
  if (result.helperNodes > mostHelperNodes) {
    result.isWritten = true;
    if (!result.obstacle)
      result.obstacle =
          Refusal{unit.place(call),
                  "it is passed to " + quote(helper) + ", and inlining would copy too much code",
                  "raise max-inlined-nodes, or pass --force"};
    return;
  }
  calls.push_back(call);
  if (reach.parameter)
    follow(reach.parameter);
  else
    forEach<CXXThisExpr>(helper->getBody(), [&](const Expr *self) { followUse(self); });
  calls.pop_back();
}

void Tracer::followLambda(const Reach &reach) {
  const VarDecl *captured = variableNamedBy(reach.name);
  result.isWritten = true;
  if (const FunctionDecl *body = bodyOf(*lambdaBehind(reach.whole)))
    forEach<DeclRefExpr>(body->getBody(), [&](const DeclRefExpr *use) {
      if (use->getDecl() == captured)
        followUse(use);
    });
}

void Tracer::followUse(const Expr *use) {
  const Reach reach = reachOf(unit, use);
  for (const Expr *index : reach.indices)
    if (!result.runTimeIndex && !followsCounters(unit, index, calls))
      result.runTimeIndex = index;
  result.isWritten |= reach.kind == Reach::Write || reach.kind == Reach::Escape;
  if (reach.kind == Reach::Pass)
    followInto(reach);
  // A helper that returns a pointer into it can still be inlined.
  else if (reach.kind == Reach::Escape && !result.obstacle &&
           !isa_and_nonnull<ReturnStmt, InitListExpr>(unit.user(reach.whole)))
    result.obstacle = escape(reach);
}

void Tracer::follow(const VarDecl *variable) {
  const Aliases aliases(unit, variable);
  llvm::SmallSetVector<const VarDecl *, 4> carriers = aliases.pointers;
  carriers.insert_range(aliases.references);
  carriers.insert(variable);
  for (const VarDecl *carrier : carriers) {
    // A range-for visits every element in order, and may write it.
    result.isWritten |= carrier->isImplicit();
    for (const DeclRefExpr *use :
         carrier->isImplicit() ? ArrayRef<const DeclRefExpr *>() : unit.uses(carrier))
      followUse(use);
  }
}

} // namespace

Footprint footprintOf(const Unit &unit, const VarDecl *variable, unsigned mostHelperNodes) {
  Tracer tracer(unit, mostHelperNodes);
  tracer.follow(variable);
  return std::move(tracer.result);
}

Outcome checkInlinable(const Unit &unit, const CallExpr *call) {
  if (!call->getDirectCallee())
    return Refusal{unit.place(call),
                   "it is passed to " + unit.quote(call) + ", which other builds may replace"};
  const auto refuse = [&](const std::string &why) {
    return Refusal{unit.place(call),
                   "it is passed to " + quote(call->getDirectCallee()) + ", " + why};
  };
  const FunctionDecl *helper = definitionCalledBy(call);
  if (!helper)
    return refuse("which has no body");
  const auto *body = cast<CompoundStmt>(helper->getBody());
  if (!unit.isWritten(body->getLBracLoc()) || !unit.isWritten(body->getRBracLoc()))
    return refuse("which a macro defines");
  bool hasStatic = false;
  forEachVariable(body, [&](const VarDecl *variable) {
    hasStatic |= languageOf(unit).mustBeOutermost(*variable) ||
                 (!variable->hasLocalStorage() && !unit.ast().getLangOpts().CPlusPlus);
  });
  if (hasStatic || helper->isVariadic() || helper->getNumParams() != argumentsOf(call).size() ||
      findNode<BlockExpr>(body) || (findNode(body, returnsStore) && !unit.isStatement(call)) ||
      llvm::any_of(functionsReachedBy(*helper), [&](const FunctionDecl *caller) {
        return findNode<CallExpr>(caller->getBody(), [&](const CallExpr *inner) {
          return lambdaBehind(inner) || definitionCalledBy(inner) == helper;
        });
      }))
    return refuse("which cannot be inlined");
  return std::nullopt;
}

} // namespace unspill
