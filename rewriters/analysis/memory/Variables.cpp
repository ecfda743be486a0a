#include "analysis/memory/Variables.h"

#include "source/builds/Macros.h"

using namespace clang;

namespace unspill {
namespace {

bool isDecay(const Stmt *node) {
  const auto *cast = dyn_cast_or_null<ImplicitCastExpr>(node);
  return cast && cast->getCastKind() == CK_ArrayToPointerDecay;
}

/// What `expr` is a member, component or element of.
const Expr *containerOf(const Expr *expr) {
  if (const auto *parens = dyn_cast<ParenExpr>(expr))
    return parens->getSubExpr();
  if (const auto *member = dyn_cast<MemberExpr>(expr))
    return member->isArrow() ? nullptr : member->getBase();
  if (const auto *component = dyn_cast<ExtVectorElementExpr>(expr))
    return component->isArrow() ? nullptr : component->getBase();
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(expr))
    return aggregateOf(subscript);
  return nullptr;
}

/// `locals` says whether stores to a function's own variables are harmless, as they are in a
/// callee.
bool isPure(const Stmt *root, bool locals, unsigned depth) {
  constexpr unsigned DeepestCall = 16;
  return !findNode(root, [&](const Stmt *node) {
    if (const Expr *target = storedBy(node)) {
      const VarDecl *variable = variableHolding(target);
      return !(locals && variable && isPrivate(variable));
    }
    if (const auto *call = dyn_cast<CallExpr>(node)) {
      if (const FunctionDecl *callee = definitionCalledBy(call))
        return depth == DeepestCall || !isPure(callee->getBody(), true, depth + 1);
      const FunctionDecl *callee = call->getDirectCallee();
      const StringRef name = builtinCalledBy(call);
      return !callee || !(callee->hasAttr<ConstAttr>() || callee->hasAttr<PureAttr>() ||
                          name.starts_with("vload") || name.starts_with("read_image"));
    }
    const auto *cast = dyn_cast<ImplicitCastExpr>(node);
    return isa<AsmStmt, AtomicExpr>(node) || (cast && cast->getCastKind() == CK_LValueToRValue &&
                                              cast->getSubExpr()->getType().isVolatileQualified());
  });
}

bool synchronizes(const Stmt *root, llvm::SmallPtrSetImpl<const FunctionDecl *> &seen) {
  return findNode<CallExpr>(root, [&](const CallExpr *call) {
    if (const FunctionDecl *callee = definitionCalledBy(call))
      return seen.insert(callee).second && synchronizes(callee->getBody(), seen);
    const StringRef name = builtinCalledBy(call);
    return name.empty() || name == "barrier" || name == "wait_group_events" ||
           (!name.starts_with("get_") &&
            (name.contains("work_group_") || name.contains("sub_group_")));
  });
}

const Expr *findOnlyValue(const Unit &unit, const VarDecl *variable) {
  if (isa<ParmVarDecl>(variable) || !variable->getInit() || findUse(variable->getInit(), variable))
    return nullptr;
  if (!isPrivate(variable)) {
    const QualType type = variable->getType();
    const bool isConstant =
        type.isConstQualified() || type.getAddressSpace() == LangAS::opencl_constant;
    return isConstant && !type.isVolatileQualified() ? variable->getInit() : nullptr;
  }
  const bool changes = variable->getType().isVolatileQualified() ||
                       llvm::any_of(unit.uses(variable), [&](const DeclRefExpr *use) {
                         const Access access = accessOf(unit, use);
                         return access.writes() || access.kind == Access::Address;
                       });
  if (changes)
    return nullptr;
  // Text that this build does not see may write it.
  const Stmt *scope = unit.parent(unit.declaration(variable));
  if (!variable->getType().isConstQualified() && unit.isInText(variable->getLocation()) &&
      unit.macros().mayHideUseOf(unit.extent(scope->getSourceRange()), variable->getName()))
    return nullptr;
  return variable->getInit();
}

} // namespace

const Expr *aggregateOf(const ArraySubscriptExpr *subscript) {
  const Expr *base = subscript->getBase();
  if (base->getType()->isVectorType())
    return base;
  return isDecay(base) ? cast<ImplicitCastExpr>(base)->getSubExpr() : nullptr;
}

Access accessOf(const Unit &unit, const Expr *lvalue) {
  const Expr *target = lvalue;
  const Stmt *parent = unit.parent(lvalue);
  for (const Expr *inner = lvalue;; parent = unit.parent(inner)) {
    const auto *outer = dyn_cast_or_null<Expr>(isDecay(parent) ? unit.parent(parent) : parent);
    if (!outer || containerOf(outer) != inner)
      break;
    inner = outer;
    if (!isa<ParenExpr>(outer))
      target = outer;
  }
  for (const Stmt *above = parent; isa_and_nonnull<Expr>(above); above = unit.parent(above))
    if (isa<UnaryExprOrTypeTraitExpr>(above))
      return {Access::Unevaluated, target};
  const auto *operation = dyn_cast_or_null<Expr>(parent);
  const auto *unary = dyn_cast_or_null<UnaryOperator>(parent);
  if (isDecay(parent) || (unary && unary->getOpcode() == UO_AddrOf) ||
      isa_and_nonnull<AsmStmt>(parent))
    return {Access::Address, target, operation};
  if (const Expr *stored = operation ? storedBy(operation) : nullptr;
      stored && stored->IgnoreParens() == target)
    return {unary || isa<CompoundAssignOperator>(operation) ? Access::Update : Access::Write,
            target, operation};
  return {Access::Read, target};
}

const VarDecl *variableHolding(const Expr *lvalue) {
  while (const Expr *container = containerOf(lvalue))
    lvalue = container;
  return isa<DeclRefExpr>(lvalue) ? variableNamedBy(lvalue) : nullptr;
}

const Expr *storedBy(const Stmt *node) {
  if (const auto *binary = dyn_cast<BinaryOperator>(node))
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto *unary = dyn_cast<UnaryOperator>(node);
  return unary && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

bool isPrivate(const VarDecl *variable) {
  const LangAS space = variable->getType().getAddressSpace();
  return variable->hasLocalStorage() &&
         (space == LangAS::opencl_private || space == LangAS::Default);
}

bool isPlain(const Unit &unit, const VarDecl *variable) {
  std::optional<bool> &known = unit.factsAbout(variable).isPlain;
  if (!known)
    known = isPrivate(variable) && !variable->getType().isVolatileQualified() &&
            llvm::none_of(unit.uses(variable), [&](const DeclRefExpr *use) {
              return accessOf(unit, use).kind == Access::Address;
            });
  return *known;
}

SmallVector<const Expr *, 2> writesIn(const Unit &unit, const VarDecl *variable,
                                      const Stmt *region) {
  SmallVector<const Expr *, 2> writes;
  for (const DeclRefExpr *use : unit.uses(variable))
    if (const Access access = accessOf(unit, use); access.writes() && unit.encloses(region, use))
      writes.push_back(access.operation);
  return writes;
}

bool isDeclaredIn(const Unit &unit, const VarDecl *variable, const Stmt *region) {
  const DeclStmt *declaration = unit.declaration(variable);
  return declaration && unit.encloses(region, declaration);
}

const Expr *onlyValueOf(const Unit &unit, const VarDecl *variable) {
  std::optional<const Expr *> &known = unit.factsAbout(variable).onlyValue;
  if (!known)
    known = findOnlyValue(unit, variable);
  return *known;
}

const NamedDecl *localNamed(const Unit &unit, const FunctionDecl &function, StringRef name,
                            const Stmt *place) {
  for (const Stmt *inner = place, *outer; (outer = unit.parent(inner)); inner = outer) {
    const NamedDecl *found = nullptr;
    const auto consider = [&](const Decl *decl) {
      if (const auto *named = dyn_cast<NamedDecl>(decl);
          named && named->getIdentifier() && named->getName() == name)
        found = named;
    };
    for (const Stmt *sibling : outer->children()) {
      if (const auto *declaration = dyn_cast_or_null<DeclStmt>(sibling))
        for (const Decl *decl : declaration->decls()) {
          consider(decl);
          if (const auto *enumeration = dyn_cast<EnumDecl>(decl))
            llvm::for_each(enumeration->enumerators(), consider);
        }
      if (sibling == inner)
        break;
    }
    if (found)
      return found;
  }
  const auto *parameter = llvm::find_if(function.parameters(),
                                        [&](const ParmVarDecl *p) { return p->getName() == name; });
  return parameter == function.param_end() ? nullptr : *parameter;
}

bool isPure(const Stmt *node) { return isPure(node, false, 0); }

bool readsMemory(const Unit &unit, const Expr *expr) {
  return findNode<Expr>(expr, [&](const Expr *node) {
    if (const auto *call = dyn_cast<CallExpr>(node))
      return !call->getDirectCallee() || !call->getDirectCallee()->hasAttr<ConstAttr>();
    const auto *load = dyn_cast<ImplicitCastExpr>(node);
    if (!load || load->getCastKind() != CK_LValueToRValue ||
        isa<CompoundLiteralExpr>(load->getSubExpr()->IgnoreParens()))
      return false;
    const VarDecl *variable = variableHolding(load->getSubExpr());
    return load->getSubExpr()->getType().getAddressSpace() != LangAS::opencl_constant &&
           !(variable && isPlain(unit, variable));
  });
}

bool isInvariant(const Unit &unit, const Expr *expr, const Stmt *region) {
  return isPure(expr) && !readsMemory(unit, expr) &&
         !findNode<DeclRefExpr>(expr, [&](const DeclRefExpr *name) {
           const auto *variable = dyn_cast<VarDecl>(name->getDecl());
           return variable && isPrivate(variable) &&
                  (isDeclaredIn(unit, variable, region) ||
                   !writesIn(unit, variable, region).empty() ||
                   (unit.isInText(region->getBeginLoc()) &&
                    unit.macros().mayHideUseOf(unit.extent(region->getSourceRange()),
                                               variable->getName())));
         });
}

bool synchronizes(const Stmt *node) {
  llvm::SmallPtrSet<const FunctionDecl *, 8> seen;
  return synchronizes(node, seen);
}

bool isUnconditionalIn(const Unit &unit, const Stmt *node, const Stmt *outer) {
  for (; node != outer; node = unit.parent(node)) {
    const Stmt *parent = unit.parent(node);
    const auto *binary = dyn_cast<BinaryOperator>(parent);
    const bool branches =
        isa<AbstractConditionalOperator, IfStmt, SwitchStmt, WhileStmt, ForStmt>(parent) ||
        (binary && binary->isLogicalOp());
    if (isa<DoStmt, UnaryExprOrTypeTraitExpr, SwitchCase, StmtExpr>(parent) ||
        isa<WhileStmt>(parent) || (branches && node != *parent->child_begin()))
      return false;
  }
  return true;
}

bool isContractible(const Expr *expr) {
  expr = expr->IgnoreParenCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    return unary->isArithmeticOp() && isContractible(unary->getSubExpr());
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr))
    return isContractible(choice->getTrueExpr()) || isContractible(choice->getFalseExpr());
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  return binary && binary->getOpcode() == BO_Mul && binary->getType()->hasFloatingRepresentation();
}

bool hasConfigurableType(const Unit &unit, const Expr *expr) {
  const Macros &macros = unit.macros();
  return findNode<Expr>(expr, [&](const Expr *node) {
    if (macros.configurableMacroAt(node->getExprLoc()))
      return true;
    if (const auto *cast = dyn_cast<ExplicitCastExpr>(node))
      return macros.isConfigurable(cast->getTypeInfoAsWritten()->getTypeLoc());
    const auto *name = dyn_cast<DeclRefExpr>(node);
    const auto *decl = name ? dyn_cast<DeclaratorDecl>(name->getDecl()) : nullptr;
    return decl && !decl->isImplicit() &&
           (macros.hasConfigurableType(decl) ||
            macros.isConditional(decl->getLocation(), name->getLocation()));
  });
}

} // namespace unspill
