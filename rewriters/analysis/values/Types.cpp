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
  return variable->getTypeSourceInfo() &&
         unit.isGeneric(variable->getTypeSourceInfo()->getTypeLoc());
}

bool hasGenericType(const Unit &unit, const Expr *expr) {
  return findNode<Expr>(expr, [&](const Expr *node) {
    if (const auto *cast = dyn_cast<ExplicitCastExpr>(node))
      return unit.isGeneric(cast->getTypeInfoAsWritten()->getTypeLoc());
    const auto *name = dyn_cast<DeclRefExpr>(node);
    const auto *decl = name ? dyn_cast<DeclaratorDecl>(name->getDecl()) : nullptr;
    return isa<OpaqueValueExpr>(node) ||
           (decl && !decl->isImplicit() && hasGenericType(unit, decl));
  });
}

bool hasGenericSize(const Unit &unit, const VarDecl *variable) {
  const TypeSourceInfo *written = variable->getTypeSourceInfo();
  if (!written || variable->getType()->isPointerType())
    return false;
  // An option could stand for several values.
  return (written->getType()->isIncompleteArrayType() &&
          findNode<OpaqueValueExpr>(variable->getInit())) ||
         hasGenericType(unit, variable) || hasGenericBound(unit, written->getTypeLoc());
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
    return unit.optionAt(value) && !isa<DeclRefExpr>(value->getSourceExpr());
  });
}

} // namespace unspill
