#include "analysis/values/Types.h"

#include "analysis/values/Constants.h"

#include <clang/AST/TypeLoc.h>

using namespace clang;

namespace unspill {
namespace {

bool hasGenericBound(const Unit &unit, TypeLoc type) {
  for (; type && !type.getAs<PointerTypeLoc>(); type = type.getNextTypeLoc()) {
    if (const auto array = type.getAs<ArrayTypeLoc>();
        array && array.getSizeExpr() && !fixedValue(unit, array.getSizeExpr()))
      return true;
    if (const auto alias = type.getAs<TypedefTypeLoc>()) {
      const TypeSourceInfo *written = alias.getDecl()->getTypeSourceInfo();
      return written && hasGenericBound(unit, written->getTypeLoc());
    }
    if (type.getAs<TemplateSpecializationTypeLoc>())
      return unit.isGeneric(type);
    if (const RecordDecl *record = type.getType()->getAsRecordDecl())
      return llvm::any_of(record->fields(), [&](const FieldDecl *field) {
        return field->getTypeSourceInfo() &&
               hasGenericBound(unit, field->getTypeSourceInfo()->getTypeLoc());
      });
  }
  return false;
}

} // namespace

bool hasGenericType(const Unit &unit, const DeclaratorDecl *variable) {
  const auto *deduced = dyn_cast<VarDecl>(variable);
  if (deduced && variable->getType()->getContainedAutoType())
    return !deduced->getInit() || hasGenericType(unit, deduced->getInit());
  return variable->getTypeSourceInfo() &&
         unit.isGeneric(variable->getTypeSourceInfo()->getTypeLoc());
}

bool hasGenericType(const Unit &unit, const Expr *expr) {
  return findNode<Expr>(expr, [&](const Expr *node) {
    if (const auto *cast = dyn_cast<ExplicitCastExpr>(node))
      return unit.isGeneric(cast->getTypeInfoAsWritten()->getTypeLoc());
    const auto *name = dyn_cast<DeclRefExpr>(node);
    const auto *decl = name ? dyn_cast<DeclaratorDecl>(name->getDecl()) : nullptr;
    const auto option = unit.optionAt(node);
    return (isa<OpaqueValueExpr>(node) && !(option && option->isTyped)) ||
           (decl && !decl->isImplicit() && hasGenericType(unit, decl));
  });
}

bool hasGenericSize(const Unit &unit, const VarDecl *variable) {
  const TypeSourceInfo *written = variable->getTypeSourceInfo();
  if (!written || variable->getType()->isPointerType())
    return false;
  // An option could stand for several values.
  const auto *earlier = variable->getPreviousDecl();
  return (written->getType()->isIncompleteArrayType() &&
          (findNode<OpaqueValueExpr>(variable->getInit()) ||
           (earlier && hasGenericSize(unit, earlier)))) ||
         hasGenericType(unit, variable) || hasGenericBound(unit, written->getTypeLoc());
}

bool hasGenericLayout(const Unit &unit, QualType type) {
  const auto isGeneric = [&](const TypeSourceInfo *written) {
    return written && !written->getType()->isPointerType() &&
           (unit.isGeneric(written->getTypeLoc()) || hasGenericBound(unit, written->getTypeLoc()));
  };
  if (const auto *alias = type->getAs<TypedefType>(); alias && !isInLibrary(*alias->getDecl()))
    return isGeneric(alias->getDecl()->getTypeSourceInfo());
  if (const ArrayType *array = type->getAsArrayTypeUnsafe())
    return hasGenericLayout(unit, array->getElementType());
  const RecordDecl *record = type->getAsRecordDecl();
  return record && !isInLibrary(*record) &&
         llvm::any_of(record->fields(), [&](const FieldDecl *field) {
           return isGeneric(field->getTypeSourceInfo());
         });
}

bool hasGenericElements(const Unit &unit, const DeclaratorDecl *variable) {
  const QualType element = unit.ast().getBaseElementType(variable->getType().getNonReferenceType());
  return hasGenericType(unit, variable) ||
         hasGenericLayout(unit, isa<ParmVarDecl>(variable) && element->isPointerType()
                                    ? element->getPointeeType()
                                    : element);
}

bool hasGenericPointee(const Unit &unit, TypeLoc pointer) {
  while (pointer.getNextTypeLoc() && !pointer.getAs<PointerTypeLoc>())
    pointer = pointer.getNextTypeLoc();
  if (const auto alias = pointer.getAs<TypedefTypeLoc>())
    return hasGenericPointee(unit, alias.getDecl()->getTypeSourceInfo()->getTypeLoc());
  return unit.isGeneric(pointer) || hasGenericBound(unit, pointer.getNextTypeLoc());
}

const Expr *findUnknownOption(const Unit &unit, const Stmt *root) {
  return findNode<OpaqueValueExpr>(root, [&](const OpaqueValueExpr *value) {
    const auto option = unit.optionAt(value);
    return option && !option->isConstant;
  });
}

const Expr *findUntypedOption(const Unit &unit, const Stmt *root) {
  // An enumerator is always an int.
  return findNode<OpaqueValueExpr>(root, [&](const OpaqueValueExpr *value) {
    return unit.optionAt(value) && !unit.optionAt(value)->isTyped &&
           !isa<DeclRefExpr>(value->getSourceExpr());
  });
}

} // namespace unspill
