#include "analysis/memory/Pointers.h"

#include "analysis/memory/Spaces.h"
#include "analysis/memory/Uses.h"

using namespace clang;

namespace unspill {

const Expr *baseOf(const Expr *lvalue) {
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue))
    return subscript->getBase();
  // A member that is a reference, or static, is somewhere else.
  if (const auto *member = dyn_cast<MemberExpr>(lvalue))
    return isOwnMember(member) ? member->getBase() : nullptr;
  if (const auto *component = dyn_cast<ExtVectorElementExpr>(lvalue))
    return component->getBase();
  return nullptr;
}

Root rootOfLValue(const Expr *lvalue) {
  lvalue = lvalue->IgnoreParens();
  if (const auto *name = dyn_cast<DeclRefExpr>(lvalue))
    return {dyn_cast<VarDecl>(name->getDecl())};
  if (const auto *conversion = dyn_cast<ImplicitCastExpr>(lvalue);
      conversion && conversion->getCastKind() == CK_NoOp)
    return rootOfLValue(conversion->getSubExpr());
  if (const Expr *base = baseOf(lvalue))
    return base->getType()->isPointerType() ? rootOfPointer(base) : rootOfLValue(base);
  if (const auto *op = dyn_cast<UnaryOperator>(lvalue); op && op->getOpcode() == UO_Deref)
    return rootOfPointer(op->getSubExpr());
  return {};
}

Root rootOfPointer(const Expr *pointer) {
  pointer = pointer->IgnoreParens();
  if (const auto *conversion = dyn_cast<CastExpr>(pointer)) {
    const Expr *operand = conversion->getSubExpr();
    if (conversion->getCastKind() == CK_ArrayToPointerDecay)
      return rootOfLValue(operand);
    if (conversion->getCastKind() != CK_LValueToRValue && operand->getType()->isPointerType())
      return rootOfPointer(operand);
  }
  if (const auto *op = dyn_cast<UnaryOperator>(pointer); op && op->getOpcode() == UO_AddrOf)
    return rootOfLValue(op->getSubExpr());
  if (const auto *op = dyn_cast<BinaryOperator>(pointer); op && op->isAdditiveOp())
    return rootOfPointer(op->getLHS()->getType()->isPointerType() ? op->getLHS() : op->getRHS());
  return {nullptr, pointer};
}

bool mayBePrivate(const Unit &unit, QualType object) {
  return llvm::is_contained({Space::Private, Space::Generic}, languageOf(unit).spaceOf(object));
}

bool holdsPrivatePointer(const Unit &unit, QualType type) {
  const Type *element = type->getBaseElementTypeUnsafe();
  if (element->isPointerType() || element->isReferenceType())
    return mayBePrivate(unit, element->getPointeeType());
  const RecordDecl *record = element->getAsRecordDecl();
  return record && llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           return holdsPrivatePointer(unit, field->getType());
         });
}

bool storesToLocal(const Unit &unit, const Stmt *statement) {
  const auto *op = dyn_cast<BinaryOperator>(statement);
  return op && op->getOpcode() == BO_Assign && spaceOf(unit, op->getLHS()) == Space::Local;
}

} // namespace unspill
