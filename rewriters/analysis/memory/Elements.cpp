#include "analysis/memory/Elements.h"

#include "analysis/values/Constants.h"

#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace unspill {
namespace {

/// What a vector is made of, through casts that keep lanes and variables that keep their value.
const Expr *definitionOf(const Unit &unit, const Expr *vector) {
  vector = vector->IgnoreParenCasts();
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(vector))
    return literal->getInitializer();
  const VarDecl *variable = vector->getType()->isVectorType() ? variableNamedBy(vector) : nullptr;
  const Expr *initial = variable ? onlyValueOf(unit, variable) : nullptr;
  return initial ? definitionOf(unit, initial) : vector;
}

} // namespace

std::optional<ElementAccess> elementAccessOf(const Unit &unit, const DeclRefExpr *use) {
  ElementAccess found{cast<VarDecl>(use->getDecl()), use};
  while (found.element->getType()->isArrayType()) {
    const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(unit.user(found.element));
    if (!subscript || !aggregateOf(subscript) ||
        aggregateOf(subscript)->IgnoreParens() != found.element)
      return std::nullopt;
    found.indices.push_back(subscript->getIdx());
    found.element = subscript;
  }
  found.access = accessOf(unit, found.element);
  return found;
}

std::vector<ElementAccess> elementAccessesOf(const Unit &unit, const VarDecl *array) {
  std::vector<ElementAccess> accesses;
  for (const DeclRefExpr *use : unit.uses(array))
    if (auto access = elementAccessOf(unit, use))
      accesses.push_back(std::move(*access));
  return accesses;
}

SmallVector<std::int64_t, 2> dimensionsOf(const ASTContext &ast, QualType type) {
  SmallVector<std::int64_t, 2> dimensions;
  for (const ConstantArrayType *array; (array = ast.getAsConstantArrayType(type));
       type = array->getElementType())
    dimensions.push_back(array->getSExtSize());
  return dimensions;
}

std::int64_t elementCountOf(const ASTContext &ast, QualType type) {
  const ConstantArrayType *array = ast.getAsConstantArrayType(type);
  return array ? ast.getConstantArrayElementCount(array) : 1;
}

std::int64_t bytesOf(const ASTContext &ast, QualType type) {
  return type->isIncompleteType() ? 1 : ast.getTypeSizeInChars(type).getQuantity();
}

const CallExpr *builtinStoringThrough(const Unit &unit, const Expr *address) {
  const auto *call = dyn_cast_or_null<CallExpr>(address ? unit.user(address) : nullptr);
  return call && callsBuiltin(call, Builtin::TwoResults) ? call : nullptr;
}

bool isBulkOperation(const CallExpr *call) {
  return builtinOf(call) && call->getNumArgs() == 3 &&
         llvm::is_contained({"memcpy", "memset"}, identifierOf(call->getDirectCallee()));
}

bool isStandardArray(QualType type) {
  const auto *record = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsRecordDecl());
  return record && record->getName() == "array" && isInLibrary(*record);
}

bool isShuffle(const CallExpr *call) { return callsBuiltin(call, Builtin::Shuffle); }

SmallVector<const Expr *, 4> scalarsOf(const Unit &unit, const Expr *vector) {
  vector = definitionOf(unit, vector);
  if (!isa<InitListExpr, BinaryOperator>(vector) || !vector->getType()->isVectorType())
    return {vector};
  SmallVector<const Expr *, 4> scalars;
  for (const Stmt *part : vector->children())
    scalars.append(scalarsOf(unit, cast<Expr>(part)));
  return scalars;
}

std::optional<std::int64_t> fixedLane(const Unit &unit, const Expr *vector, unsigned lane) {
  vector = definitionOf(unit, vector);
  const auto *type = vector->getType()->getAs<VectorType>();
  if (!type)
    return fixedValue(unit, vector);
  if (const auto *list = dyn_cast<InitListExpr>(vector))
    return list->getNumInits() == type->getNumElements() ? fixedValue(unit, list->getInit(lane))
                                                         : std::nullopt;
  // Only the low bits of a mask count, and these operations carry nothing down into them.
  const auto *op = dyn_cast<BinaryOperator>(vector);
  const auto left = op ? fixedLane(unit, op->getLHS(), lane) : std::nullopt;
  const auto right = left ? fixedLane(unit, op->getRHS(), lane) : std::nullopt;
  if (!right || !llvm::isInt<32>(*left) || !llvm::isInt<32>(*right))
    return std::nullopt;
  switch (op->getOpcode()) {
  case BO_Add:
    return *left + *right;
  case BO_Sub:
    return *left - *right;
  case BO_Mul:
    return *left * *right;
  case BO_And:
    return *left & *right;
  case BO_Xor:
    return *left ^ *right;
  default:
    return std::nullopt;
  }
}

std::vector<const Expr *> indicesOf(const Unit &unit, const VarDecl *variable) {
  std::vector<const Expr *> indices;
  for (const ElementAccess &access : elementAccessesOf(unit, variable)) {
    if (access.access.kind == Access::Unevaluated)
      continue;
    llvm::append_range(indices, access.indices);
    const Stmt *user = unit.user(access.element);
    // A view of an element's bytes is subscripted in turn.
    while (isa_and_nonnull<AsTypeExpr>(user))
      user = unit.user(user);
    if (const auto *lane = dyn_cast_or_null<ArraySubscriptExpr>(user);
        lane && lane->getBase()->getType()->isVectorType() &&
        unit.encloses(lane->getBase(), access.element))
      indices.push_back(lane->getIdx());
    const auto *call = dyn_cast_or_null<CallExpr>(user);
    if (call && isShuffle(call) &&
        !unit.encloses(call->getArg(call->getNumArgs() - 1), access.element))
      llvm::append_range(indices, scalarsOf(unit, call->getArg(call->getNumArgs() - 1)));
  }
  return indices;
}

} // namespace unspill
