#include "analysis/memory/CallGraph.h"

#include "language/Language.h"
#include "source/parse/Lowering.h"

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

class CodeFinder {
public:
  explicit CodeFinder(CodeRun &code) : code(code) {}

  void add(const FunctionDecl *function) {
    function = function ? function->getDefinition() : nullptr;
    if (!function || !code.functions.insert(function))
      return;
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
      for (const CXXCtorInitializer *member : constructor->inits())
        add(member->getInit());
    add(function->getBody());
  }

private:
  void addDestructors(QualType type) {
    const CXXRecordDecl *record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (!record || !record->hasDefinition() || record->hasTrivialDestructor())
      return;
    add(record->getDestructor());
    for (const FieldDecl *field : record->fields())
      addDestructors(field->getType());
    for (const CXXBaseSpecifier &base : record->bases())
      addDestructors(base.getType());
  }

  void addCall(const CallExpr *call) {
    const FunctionDecl *callee = call->getDirectCallee();
    const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
    if (const LambdaExpr *lambda = lambdaBehind(call))
      add(bodyOf(*lambda));
    const bool isElsewhere = callee && callee->getASTContext().getLangOpts().CPlusPlus &&
                             !callee->isDefined() && !callee->isDefaulted() &&
                             !isInLibrary(*callee);
    if (callee && languageOf(callee->getASTContext()).joinsAllGroups(*callee))
      code.gridCall = call;
    if (callee ? isElsewhere || (method && method->isVirtual())
               : !isOpaqueCall(call) && !call->getCallee()->getType()->isBlockPointerType())
      code.openCall = call;
    add(callee);
  }

  void add(const Stmt *root) {
    forEachVariable(root, [&](const VarDecl *variable) { code.variables.insert(variable); });
    forEach<Expr>(root, [&](const Expr *expr) {
      if (const auto *name = dyn_cast<DeclRefExpr>(expr); name && variableNamedBy(name))
        code.variables.insert(variableNamedBy(name));
      else if (name)
        add(dyn_cast<FunctionDecl>(name->getDecl()));
      else if (const auto *call = dyn_cast<CallExpr>(expr))
        addCall(call);
      else if (const auto *construction = dyn_cast<CXXConstructExpr>(expr))
        add(construction->getConstructor());
      else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(expr))
        add(argument->getExpr());
      else if (const auto *member = dyn_cast<CXXDefaultInitExpr>(expr))
        add(member->getExpr());
      else if (const auto *list = dyn_cast<InitListExpr>(expr))
        add(list->getArrayFiller());
      if (!expr->getType().isNull())
        addDestructors(expr->getType());
    });
  }

  CodeRun &code;
};

} // namespace

const CodeRun &codeRunBy(const Unit &unit, const FunctionDecl &function) {
  const auto [known, isNew] =
      unit.memo<std::unordered_map<const FunctionDecl *, CodeRun>>().try_emplace(&function);
  if (isNew)
    CodeFinder(known->second).add(&function);
  return known->second;
}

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
  if (unit.ast().getLangOpts().CPlusPlus && !isKernel(function)) {
    std::vector<const FunctionDecl *> kernels = unit.reachedFunctions();
    std::erase_if(kernels, [&](const FunctionDecl *other) {
      return !isKernel(*other) || !codeRunBy(unit, *other).functions.contains(&function);
    });
    return kernels;
  }
  std::vector<const FunctionDecl *> found{&function};
  for (size_t next = 0; next < found.size(); ++next)
    for (const CallSite &site : callsTo(unit, *found[next]))
      if (!llvm::is_contained(found, site.caller))
        found.push_back(site.caller);
  llvm::erase_if(found, [](const FunctionDecl *caller) { return !isKernel(*caller); });
  return found;
}

bool isWholeProgram(const Unit &unit) {
  const std::vector<const Decl *> all = unit.allDeclarations();
  const auto isMain = [](const Decl *decl) {
    return isa<FunctionDecl>(decl) && cast<FunctionDecl>(decl)->isMain();
  };
  const auto isForeign = [](const Decl *decl) {
    const auto *function = dyn_cast<FunctionDecl>(decl);
    return function && function->isUsed() && !function->isDefined() && !function->isDefaulted() &&
           !function->isPureVirtual();
  };
  return llvm::any_of(all, isMain) && llvm::none_of(all, isForeign);
}

} // namespace unspill
