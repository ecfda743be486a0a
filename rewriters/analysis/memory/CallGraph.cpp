#include "analysis/memory/CallGraph.h"

#include "source/builds/Macros.h"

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
  order.push_back(&function);
}

} // namespace

std::vector<CallSite> callsTo(const FunctionDecl &function) {
  std::vector<CallSite> calls;
  if (!function.isReferenced())
    return calls;
  // A precompiled header can call only what it declares, and is slow to load whole.
  const TranslationUnitDecl *all = function.getTranslationUnitDecl();
  for (const Decl *decl :
       function.getFirstDecl()->isFromASTFile() ? all->decls() : all->noload_decls()) {
    const auto *caller = dyn_cast<FunctionDecl>(decl);
    if (!caller || !caller->doesThisDeclarationHaveABody())
      continue;
    forEach<CallExpr>(caller->getBody(), [&](const CallExpr *call) {
      if (declaresSameEntity(call->getDirectCallee(), &function))
        calls.push_back({caller, call});
    });
  }
  return calls;
}

std::vector<const FunctionDecl *> functionsReachedBy(const FunctionDecl &function) {
  llvm::DenseSet<const FunctionDecl *> seen;
  std::vector<const FunctionDecl *> order;
  addInPostOrder(function, seen, order);
  std::ranges::reverse(order);
  return order;
}

std::optional<Origin> findHiddenCall(const Unit &unit, const FunctionDecl &function) {
  const StringRef text = unit.text().str();
  for (const Word &word : unit.macros().wordsIn({0, unit.text().size()}))
    if (word.text == function.getName() &&
        unit.trace().timesExpanded({word.offset, word.offset + 1}) == 0 &&
        !text.take_front(word.offset).rtrim().ends_with("void"))
      return unit.text().origin(word.offset);
  return std::nullopt;
}

} // namespace unspill
