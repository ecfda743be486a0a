#include "steps/loops/ApplyFolds.h"

#include "analysis/memory/Effects.h"

using namespace clang;

namespace unspill {
namespace {

bool fitsInt(const llvm::APSInt &value) {
  return value.isRepresentableByInt64() && llvm::isInt<32>(value.getExtValue()) &&
         value != INT32_MIN;
}

/// Whether `node` is used only as true or false.
bool isCondition(const Unit &unit, const Expr *node) {
  const Stmt *user = unit.user(node);
  const auto *op = dyn_cast_or_null<BinaryOperator>(user);
  const auto *choice = dyn_cast_or_null<ConditionalOperator>(user);
  return isa_and_nonnull<IfStmt, ForStmt, WhileStmt, DoStmt>(user) ||
         (op && op->isLogicalOp() && op->getType()->isScalarType()) ||
         (choice && unit.encloses(choice->getCond(), node));
}

/// Whether a plain int literal of this value means the same as `expr` where that stands.
bool takesPlainInt(const Unit &unit, const Expr *expr, const llvm::APSInt &value,
                   ArrayRef<Fold> folds) {
  if (!fitsInt(value) || value.getActiveBits() > 20)
    return false;
  const Stmt *user = unit.user(expr);
  for (const Stmt *node = unit.parent(expr); node != user; node = unit.parent(node))
    if (cast<Expr>(node)->getType()->isVectorType())
      return false;
  // What it is an operand of may fold away, and leave it somewhere else.
  if (llvm::any_of(folds, [&](const Fold &fold) { return fold.expr == user; }))
    return false;
  // Its type may be what `auto` stands for.
  if (const auto *statement = dyn_cast_or_null<DeclStmt>(user))
    return llvm::none_of(statement->decls(), [](const Decl *decl) {
      return isa<VarDecl>(decl) && cast<VarDecl>(decl)->getType()->getContainedAutoType();
    });
  if (isa_and_nonnull<ArraySubscriptExpr, ReturnStmt>(user) || isCondition(unit, expr))
    return true;
  if (const auto *cast = dyn_cast_or_null<CStyleCastExpr>(user))
    return cast->getType()->isArithmeticType();
  const auto *op = dyn_cast_or_null<BinaryOperator>(user);
  if (!op || op->getType()->isVectorType() || op->isCommaOp())
    return false;
  const bool isRight = unit.encloses(op->getRHS(), expr);
  const Expr *other = (isRight ? op->getLHS() : op->getRHS())->IgnoreParenImpCasts();
  if (op->getOpcode() == BO_Assign || other->getType()->isPointerType())
    return true;
  if (op->isShiftOp() || op->isShiftAssignOp())
    return isRight || unit.ast().isPromotableIntegerType(expr->getType());
  if (unit.ast().isPromotableIntegerType(expr->getType()))
    return true;
  const auto *compound = dyn_cast<CompoundAssignOperator>(op);
  const QualType common = compound ? compound->getComputationResultType() : op->getLHS()->getType();
  return unit.ast().hasSameUnqualifiedType(other->getType(), common) &&
         !hasGenericType(unit, other) &&
         llvm::none_of(folds, [&](const Fold &fold) { return fold.expr->IgnoreParens() == other; });
}

Expression constantFor(const Unit &unit, const Fold &fold, ArrayRef<Fold> folds) {
  Expression value = takesPlainInt(unit, fold.expr, fold.value, folds)
                         ? number(fold.value.getExtValue())
                         : languageOf(unit).literal(fold.value, fold.expr->getType());
  // Compilers warn of a constant that a conversion changes, unless the conversion is written.
  const Stmt *above = unit.parent(fold.expr);
  while (isa_and_nonnull<ParenExpr>(above) ||
         (isa_and_nonnull<ImplicitCastExpr>(above) &&
          cast<CastExpr>(above)->getCastKind() == CK_LValueToRValue))
    above = unit.parent(above);
  const auto *conversion = dyn_cast_or_null<ImplicitCastExpr>(above);
  if (!conversion || conversion->getCastKind() != CK_IntegralCast ||
      conversion->isPartOfExplicitCast())
    return value;
  const unsigned width = unit.ast().getIntWidth(conversion->getType());
  const bool fits = conversion->getType()->isSignedIntegerType() || fold.value.isNegative()
                        ? fold.value.extend(fold.value.getBitWidth() + 1).isSignedIntN(width)
                        : fold.value.isIntN(width);
  const Stmt *user = unit.user(fold.expr);
  const Expr *target = user ? storedBy(user) : nullptr;
  return fits || width >= fold.value.getBitWidth() || (target && hasGenericType(unit, target))
             ? value
             : converted(nameOf(unit, conversion->getType()), value);
}

Expression assignment(const Unit &unit, const Definition &definition) {
  const llvm::APSInt &value = definition.value;
  return binary({refer(definition.variable)}, BO_Assign,
                fitsInt(value) && value.getActiveBits() <= 20
                    ? number(value.getExtValue())
                    : languageOf(unit).literal(value, definition.variable->getType()));
}

/// `last`, after those of the fold's stores that are needed.
Expression afterStores(const Unit &unit, const Fold &fold, ArrayRef<Definition> definitions,
                       Expression last) {
  for (const unsigned store : llvm::reverse(fold.stores))
    if (definitions[store].isNeeded)
      last = last.text.empty() ? assignment(unit, definitions[store])
                               : binary(assignment(unit, definitions[store]), BO_Comma, last);
  return last;
}

void applyOperand(Edits &edits, const Fold &fold) {
  const Unit &unit = edits.unit;
  const Expr *operand = fold.operand->IgnoreImpCasts();
  Expression value = edits.take(operand);
  const auto *op = dyn_cast<BinaryOperator>(fold.expr);
  if (op && op->isLogicalOp()) {
    if (!(isCondition(unit, op) && operand->getType()->isIntegerType() &&
          !hasGenericType(unit, operand)) &&
        !(operand->isKnownToHaveBooleanValue() &&
          nameOf(unit, operand->getType()) == nameOf(unit, op->getType())))
      value = binary(value, BO_NE, number(0));
  } else if (const QualType type = fold.expr->getType();
             (!unit.ast().hasSameUnqualifiedType(operand->getType(), type) ||
              isCopiedForReference(unit, fold.expr)) &&
             !type->isPointerType() && !type->isVoidType()) {
    value = converted(nameOf(unit, type), value);
  }
  // Parentheses that held an operator together are of no use around a name.
  const auto *parens = dyn_cast_or_null<ParenExpr>(unit.parent(fold.expr));
  const bool dropsParens = parens && value.precedence == Precedence::Primary &&
                           unit.isWritten(parens->getLParen()) &&
                           unit.isWritten(parens->getRParen());
  edits.replace(dropsParens ? parens : fold.expr, value);
}

} // namespace

Text storesOf(const Unit &unit, const Fold &fold, ArrayRef<Definition> definitions) {
  std::vector<Text> stores;
  for (const unsigned store : fold.stores)
    if (definitions[store].isNeeded)
      stores.push_back(assignment(unit, definitions[store]).text + ";");
  return lines(stores);
}

Text applyFolds(Edits &edits, const Instance &instance, ArrayRef<Definition> definitions) {
  const Unit &unit = edits.unit;
  const Stmt *statement = instance.statement;
  std::vector<Text> after;
  for (const Fold &fold : instance.folds) {
    if (fold.kind == Fold::Operand) {
      applyOperand(edits, fold);
    } else if (fold.kind == Fold::Stores) {
      if (!fold.keepsText)
        edits.replace(fold.expr, afterStores(unit, fold, definitions, {}));
    } else {
      const Expression value = constantFor(unit, fold, instance.folds);
      // A store can wait for the end of a statement that does not mention its variable again.
      const bool canWait = instance.kind == Instance::Kept && isa<Expr, DeclStmt>(statement) &&
                           unit.isStatement(statement) &&
                           (fold.stores.empty() || isUnconditionalIn(unit, fold.expr, statement)) &&
                           llvm::none_of(fold.stores, [&](unsigned store) {
                             return findNode<DeclRefExpr>(statement, [&](const DeclRefExpr *use) {
                               return use->getDecl() == definitions[store].variable &&
                                      !unit.encloses(fold.expr, use);
                             });
                           });
      edits.replace(fold.expr, canWait ? value : afterStores(unit, fold, definitions, value));
      if (canWait)
        after.push_back(storesOf(unit, fold, definitions));
    }
  }
  return lines(after);
}

} // namespace unspill
