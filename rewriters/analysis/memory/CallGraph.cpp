#include "analysis/memory/CallGraph.h"

#include "language/Language.h"

using namespace clang;

namespace unspill {
namespace {

void addInPostOrder(const FunctionDecl &function, llvm::DenseSet<const FunctionDecl *> &seen,
                    std::vector<const FunctionDecl *> &order) {
  if (!seen.insert(&function).second)
    return;
  forEach<CallExpr>(function.getBody(), [&](const CallExpr *call) {
    if (const FunctionDecl *callee = definitionCalledBy(call))
      addInPostOrder(*callee, seen, order);
  });
  forEach<CXXConstructExpr>(function.getBody(), [&](const CXXConstructExpr *construction) {
    if (const FunctionDecl *callee = construction->getConstructor()->getDefinition();
        callee && callee->getBody() && !isInLibrary(*callee))
      addInPostOrder(*callee, seen, order);
  });
  order.push_back(&function);
}

} // namespace

std::vector<CallSite> callsTo(const Unit &unit, const FunctionDecl &function) {
  std::vector<CallSite> calls;
  if (!function.isReferenced())
    return calls;
  const auto addFrom = [&](const Decl *decl) {
    const auto *caller = dyn_cast<FunctionDecl>(decl);
    if (!caller || !caller->doesThisDeclarationHaveABody() ||
        !languageOf(unit).runsOnDevice(*caller))
      return;
    forEach<CallExpr>(caller->getBody(), [&](const CallExpr *call) {
      if (declaresSameEntity(call->getDirectCallee(), &function))
        calls.push_back({caller, call});
    });
  };
  // A precompiled header can call only what it declares, and is slow to load whole.
  const TranslationUnitDecl *all = function.getTranslationUnitDecl();
  if (unit.ast().getLangOpts().CPlusPlus)
    llvm::for_each(unit.reachedFunctions(), addFrom);
  else
    llvm::for_each(function.getFirstDecl()->isFromASTFile() ? all->decls() : all->noload_decls(),
                   addFrom);
  return calls;
}

std::vector<const FunctionDecl *> functionsReachedBy(const FunctionDecl &function) {
  llvm::DenseSet<const FunctionDecl *> seen;
  std::vector<const FunctionDecl *> order;
  addInPostOrder(function, seen, order);
  std::ranges::reverse(order);
  return order;
}

std::vector<const FunctionDecl *> kernelsReaching(const Unit &unit, const FunctionDecl &function) {
  std::vector<const FunctionDecl *> found{&function};
  for (size_t next = 0; next < found.size(); ++next)
    for (const CallSite &site : callsTo(unit, *found[next]))
      if (!llvm::is_contained(found, site.caller))
        found.push_back(site.caller);
  llvm::erase_if(found, [](const FunctionDecl *caller) { return !isKernel(*caller); });
  return found;
}

} // namespace unspill
