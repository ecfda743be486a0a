#include "analysis/memory/Uses.h"

#include "analysis/memory/Spaces.h"
#include "source/parse/Lowering.h"

#include <clang/AST/StmtCXX.h>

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
  // C++ adds `const` by a conversion.
  if (const auto *conversion = dyn_cast<ImplicitCastExpr>(expr);
      conversion && conversion->getCastKind() == CK_NoOp && conversion->isGLValue() &&
      !isa<OpaqueValueExpr>(conversion->getSubExpr()))
    return conversion->getSubExpr();
  if (const auto *member = dyn_cast<MemberExpr>(expr))
    return member->isArrow() || !isOwnMember(member) ? nullptr : member->getBase();
  if (const auto *component = dyn_cast<ExtVectorElementExpr>(expr))
    return component->isArrow() ? nullptr : component->getBase();
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(expr))
    return aggregateOf(subscript);
  return nullptr;
}

/// Answers that take a pass over a variable's uses.
struct Answers {
  std::optional<bool> isPlain;
  std::optional<const Expr *> onlyValue;
};

Answers &answersAbout(const Unit &unit, const VarDecl *variable) {
  return unit.memo<std::unordered_map<const VarDecl *, Answers>>()[variable];
}

const Expr *findOnlyValue(const Unit &unit, const VarDecl *variable) {
  if (isa<ParmVarDecl>(variable) || !variable->getInit() || findUse(variable->getInit(), variable))
    return nullptr;
  if (!isPrivate(variable)) {
    const QualType type = variable->getType();
    // The host can overwrite a variable that it can name.
    const bool isConstant =
        has(unit, Feature::SpacesInTypes)
            ? type.isConstQualified() || spaceOf(variable) == Space::Constant
            : variable->isConstexpr() ||
                  (type.isConstant(unit.ast()) && spaceOf(variable) == Space::Global &&
                   (!variable->hasAttr<CUDADeviceAttr>() ||
                    variable->getAttr<CUDADeviceAttr>()->isImplicit()));
    return isConstant && !type.isVolatileQualified() ? variable->getInit() : nullptr;
  }
  // Nothing can change a constant, whatever it is lent to.
  if (unit.ast().getLangOpts().CPlusPlus && variable->getType().isConstQualified() &&
      variable->getType()->isArithmeticType() && !variable->getType().isVolatileQualified())
    return variable->getInit();
  const bool changes = variable->getType().isVolatileQualified() ||
                       llvm::any_of(unit.uses(variable), [&](const DeclRefExpr *use) {
                         const Access access = accessOf(unit, use);
                         return access.writes() || access.kind == Access::Address;
                       });
  return changes ? nullptr : variable->getInit();
}

} // namespace

bool isOwnMember(const MemberExpr *member) {
  return isa<FieldDecl>(member->getMemberDecl()) &&
         !member->getMemberDecl()->getType()->isReferenceType();
}

const CallExpr *borrowerOf(const Unit &unit, const Access &access) {
  const Stmt *user = access.kind == Access::Address ? access.operation : nullptr;
  if (isa_and_nonnull<MemberExpr>(user) &&
      isa<CXXMethodDecl>(cast<MemberExpr>(user)->getMemberDecl()))
    user = unit.parent(user);
  const auto *call = dyn_cast_or_null<CallExpr>(user);
  if (!call || !call->getDirectCallee() || access.target->getType()->isArrayType() ||
      mayTakeAddresses(*call->getDirectCallee()))
    return nullptr;
  // What it returns may be the target again.
  const Access::Kind result = call->isGLValue() ? accessOf(unit, call).kind : Access::Read;
  return !call->getType()->isPointerType() && (result != Access::Address || unit.isStatement(call))
             ? call
             : nullptr;
}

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
    if (!isa<ParenExpr, ImplicitCastExpr>(outer))
      target = outer;
  }
  for (const Stmt *above = parent; isa_and_nonnull<Expr>(above); above = unit.parent(above))
    if (isa<UnaryExprOrTypeTraitExpr>(above))
      return {Access::Unevaluated, target};
  const auto *operation = dyn_cast_or_null<Expr>(parent);
  const auto *unary = dyn_cast_or_null<UnaryOperator>(parent);

  if (const Expr *stored = operation ? storedBy(operation) : nullptr;
      stored && stored->IgnoreParens() == target && !isInOpaqueCall(unit, operation))
    return {unary || isa<CompoundAssignOperator>(operation) ? Access::Update : Access::Write,
            target, operation};
  const auto *load = dyn_cast_or_null<ImplicitCastExpr>(parent);
  if (!target->isGLValue() ? !isDecay(parent) : load && load->getCastKind() == CK_LValueToRValue)
    return {Access::Read, target};
  return {Access::Address, target, operation};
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
  return variable->hasLocalStorage() && spaceOf(variable) == Space::Private;
}

bool isPlain(const Unit &unit, const VarDecl *variable) {
  std::optional<bool> &known = answersAbout(unit, variable).isPlain;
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
  std::optional<const Expr *> &known = answersAbout(unit, variable).onlyValue;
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
  const auto *parameter = llvm::find_if(
      function.parameters(), [&](const ParmVarDecl *p) { return identifierOf(p) == name; });
  return parameter == function.param_end() ? nullptr : *parameter;
}

bool isUnconditionalIn(const Unit &unit, const Stmt *node, const Stmt *outer) {
  for (; node != outer; node = unit.parent(node)) {
    const Stmt *parent = unit.parent(node);
    const auto *binary = dyn_cast<BinaryOperator>(parent);
    const bool branches =
        isa<AbstractConditionalOperator, IfStmt, SwitchStmt, WhileStmt, ForStmt, CXXForRangeStmt>(
            parent) ||
        (binary && binary->isLogicalOp());
    const auto *call = dyn_cast<CallExpr>(parent);
    if (isa<DoStmt, UnaryExprOrTypeTraitExpr, SwitchCase, StmtExpr, BlockExpr, ChooseExpr,
            GenericSelectionExpr>(parent) ||
        (call && isOpaqueCall(call)) || isa<WhileStmt>(parent) ||
        (branches && node != *parent->child_begin()))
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
  // An option may be a bare product.
  if (const auto *call = dyn_cast<CallExpr>(expr);
      isa<OpaqueValueExpr>(expr) || (call && isOpaqueCall(call)))
    return expr->getType()->hasFloatingRepresentation();
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  return binary && binary->getOpcode() == BO_Mul && binary->getType()->hasFloatingRepresentation();
}

bool isCopiedForReference(const Unit &unit, const Expr *value) {
  if (!value->isPRValue())
    return false;
  bool isCopied = false;
  const Stmt *node = value, *parent = unit.parent(node);
  for (; isa_and_nonnull<ParenExpr, MaterializeTemporaryExpr, MemberExpr, ImplicitCastExpr>(parent);
       parent = unit.parent(node = parent)) {
    const auto *conversion = dyn_cast<ImplicitCastExpr>(parent);
    if (conversion && conversion->getCastKind() != CK_NoOp && conversion->isPRValue())
      return false;
    isCopied |= isa<MaterializeTemporaryExpr>(parent);
  }
  // Lowering leaves no temporary where the callee only reads it.
  const auto *call = dyn_cast_or_null<CallExpr>(parent);
  if (const FunctionDecl *callee = call ? definitionCalledBy(call) : nullptr)
    for (const auto [parameter, argument] : llvm::zip(callee->parameters(), argumentsOf(call)))
      isCopied |= argument == node && parameter->getType()->isReferenceType();
  return isCopied;
}

} // namespace unspill
