#include "analysis/values/Constants.h"

#include "analysis/memory/Effects.h"
#include "analysis/values/Interpreter.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;
using llvm::APSInt;

namespace unspill {
namespace {

Integer arithmetic(BinaryOperatorKind op, const APSInt &left, const APSInt &right) {
  bool overflow = false;
  const auto checked = [&](const llvm::APInt &result) {
    return left.isSigned() && overflow ? Integer() : APSInt(result, left.isUnsigned());
  };
  // OpenCL shifts by the count modulo the width.
  const auto count = [&] {
    return static_cast<unsigned>(right.getZExtValue() % left.getBitWidth());
  };
  const auto truth = [](bool value) { return APSInt::get(value); };
  switch (op) {
  case BO_Add:
    return checked(left.sadd_ov(right, overflow));
  case BO_Sub:
    return checked(left.ssub_ov(right, overflow));
  case BO_Mul:
    return checked(left.smul_ov(right, overflow));
  case BO_Div:
  case BO_Rem:
    if (right.isZero() || (left.isSigned() && left.isMinSignedValue() && right.isAllOnes()))
      return std::nullopt;
    return op == BO_Div ? left / right : left % right;
  case BO_Shl:
    return left << count();
  case BO_Shr:
    return left >> count();
  case BO_And:
    return left & right;
  case BO_Or:
    return left | right;
  case BO_Xor:
    return left ^ right;
  case BO_LT:
    return truth(left < right);
  case BO_GT:
    return truth(left > right);
  case BO_LE:
    return truth(left <= right);
  case BO_GE:
    return truth(left >= right);
  case BO_EQ:
    return truth(left == right);
  case BO_NE:
    return truth(left != right);
  default:
    return std::nullopt;
  }
}

struct InitialValue {
  Integer value;
  Pins pins;
};

/// Of a variable that never changes. Its initialiser ran when the others had other values.
const InitialValue &initialValueOf(const Unit &unit, const VarDecl *variable) {
  const auto [entry, isNew] =
      unit.memo<std::unordered_map<const VarDecl *, InitialValue>>().try_emplace(variable);
  InitialValue &known = entry->second;
  const auto pin = [&](const std::string &text, std::int64_t value) {
    known.pins[text] = value;
    return true;
  };
  if (const Expr *initial = isNew ? onlyValueOf(unit, variable) : nullptr;
      initial && !hasGenericType(unit, variable))
    known.value = evaluate(unit, initial, {.pin = pin});
  return known;
}

class Evaluator {
public:
  Evaluator(const Unit &unit, const Environment &environment)
      : unit(unit), environment(environment) {}

  Integer whole(const Expr *expr);

private:
  Integer value(const Expr *expr);
  bool pinOperands(const Expr *expr);
  Integer compute(const Expr *expr);
  Integer unary(const UnaryOperator *op);
  Integer binary(const BinaryOperator *op);
  Integer assign(const BinaryOperator *op);
  Integer call(const CallExpr *call);
  Integer name(const DeclRefExpr *name);
  /// The initialiser of an element, or of a row, of a table that never changes.
  const Expr *entryOf(const Expr *lvalue);
  Integer size(const UnaryExprOrTypeTraitExpr *op);
  Integer convert(const Integer &value, QualType type) const;
  /// A size_t that has gone below zero, so that its high bits depend on the device.
  bool isWrapped(const APSInt &value) const {
    return hasAddressWidth && value.isUnsigned() && value.getBitWidth() > 32 &&
           value.isSignBitSet();
  }
  Integer combine(BinaryOperatorKind op, const APSInt &left, const APSInt &right) const {
    const bool usesHighBits = op == BO_Div || op == BO_Rem || op == BO_Shr;
    // C++ does not say what a shift by the width or more gives.
    const bool countWraps = BinaryOperator::isShiftOp(op) &&
                            ((hasAddressWidth && right.uge(32)) ||
                             (unit.ast().getLangOpts().CPlusPlus && right.uge(left.getBitWidth())));
    if (countWraps || (usesHighBits && (isWrapped(left) || isWrapped(right))))
      return std::nullopt;
    Integer result = arithmetic(op, left, right);
    // An option that is 1 in this build may be 1L in another.
    if (result && !options.empty()) {
      const Integer wide = arithmetic(op, left.extOrTrunc(64), right.extOrTrunc(64));
      if (!wide || !APSInt::isSameValue(*wide, *result))
        return std::nullopt;
    }
    return result;
  }
  Integer pinned(const std::string &text, const Expr *expr) const;
  bool store(const Expr *target, const Integer &value) const;

  const Unit &unit;

  const Environment &environment;
  /// Whether something as wide as the device's addresses has taken part.
  bool hasAddressWidth = false;
  /// The options that have taken part, and whether a negative value has.
  SmallVector<const Expr *, 2> options;
  bool hasNegative = false;
};

Integer Evaluator::convert(const Integer &value, QualType type) const {
  if (!value)
    return std::nullopt;
  if (type->isBooleanType())
    return unit.ast().MakeIntValue(value->getBoolValue(), type);
  APSInt result = value->extOrTrunc(unit.ast().getIntWidth(type));
  result.setIsUnsigned(!type->isSignedIntegerOrEnumerationType());
  return result;
}

Integer Evaluator::pinned(const std::string &text, const Expr *expr) const {
  Expr::EvalResult result;
  if (!environment.pin || !expr->EvaluateAsInt(result, unit.ast()) ||
      !result.Val.getInt().isRepresentableByInt64() ||
      !environment.pin(text, result.Val.getInt().getExtValue()))
    return std::nullopt;
  return result.Val.getInt();
}

bool Evaluator::store(const Expr *target, const Integer &value) const {
  const VarDecl *variable = variableNamedBy(target);
  return value && variable && environment.store && environment.store(variable, *value);
}

Integer Evaluator::whole(const Expr *expr) {
  Integer result = value(expr);
  if (result && isWrapped(*result) && !storedBy(expr))
    return std::nullopt;
  if (!result || !hasNegative)
    return result;
  for (const Expr *option : options)
    if (!pinSigned(unit, option, environment.pin))
      return std::nullopt;
  return result;
}

Integer Evaluator::value(const Expr *expr) {
  if (!expr->getType()->isIntegralOrEnumerationType() || expr->containsErrors())
    return std::nullopt;
  if (const auto option = unit.optionAt(expr)) {
    const Integer known = pinned(option->name.str(), expr);
    if (known && !known->isNegative() && findUntypedOption(unit, expr))
      options.push_back(expr);
    return convert(known, expr->getType());
  }
  const Integer result = convert(compute(expr), expr->getType());
  hasNegative |= result && result->isNegative();
  hasAddressWidth |= languageOf(unit).isAddressSized(expr->getType());
  // Only a value that is the same with 32-bit addresses counts.
  return hasAddressWidth && result && result->getBitWidth() > 32 && !result->isSignedIntN(32)
             ? std::nullopt
             : result;
}

/// A macro that is a bare sum equals the same number, and yet gives another product or difference.
bool Evaluator::pinOperands(const Expr *expr) {
  const auto *op = dyn_cast<BinaryOperator>(expr);
  return llvm::all_of(expr->children(), [&](const Stmt *child) {
    const bool splitsSums =
        op ? op->isMultiplicativeOp() || (op->getOpcode() == BO_Sub && child == op->getRHS())
           : isa<UnaryOperator, CStyleCastExpr>(expr);
    const Expr *operand = splitsSums ? cast<Expr>(child)->IgnoreImpCasts() : nullptr;
    const auto option = operand ? unit.optionAt(operand) : std::nullopt;
    const Integer known = option && !option->isTyped ? value(operand) : std::nullopt;
    return !known || !known->isSignedIntN(31) ||
           environment.pin("2 * " + option->name.str(), 2 * known->getExtValue());
  });
}

Integer Evaluator::compute(const Expr *expr) {
  if (!pinOperands(expr))
    return std::nullopt;
  if (const auto *literal = dyn_cast<IntegerLiteral>(expr))
    return APSInt(literal->getValue());
  if (isa<CharacterLiteral, CXXBoolLiteralExpr>(expr))
    return expr->getIntegerConstantExpr(unit.ast());
  if (const auto *parens = dyn_cast<ParenExpr>(expr))
    return value(parens->getSubExpr());
  if (const auto *constant = dyn_cast<ConstantExpr>(expr))
    return value(constant->getSubExpr());
  if (const auto *list = dyn_cast<InitListExpr>(expr); list && list->getNumInits() == 1)
    return value(list->getInit(0));
  if (const auto *cast = dyn_cast<CastExpr>(expr)) {
    const auto *written = dyn_cast<ExplicitCastExpr>(cast);
    if (written && unit.isGeneric(written->getTypeInfoAsWritten()->getTypeLoc()))
      return std::nullopt;
    return value(cast->getSubExpr());
  }
  if (const auto *choice = dyn_cast<ConditionalOperator>(expr)) {
    const Integer test = value(choice->getCond());
    // The arm that is not taken still has a say in the type.
    const Expr *other =
        test && test->getBoolValue() ? choice->getFalseExpr() : choice->getTrueExpr();
    if (!test ||
        (hasGenericType(unit, other) && !Evaluator(unit, {.pin = environment.pin}).whole(other)))
      return std::nullopt;
    return value(test->getBoolValue() ? choice->getTrueExpr() : choice->getFalseExpr());
  }
  if (const auto *op = dyn_cast<UnaryOperator>(expr))
    return unary(op);
  if (const auto *op = dyn_cast<BinaryOperator>(expr))
    return op->isAssignmentOp() ? assign(op) : binary(op);
  if (const auto *op = dyn_cast<UnaryExprOrTypeTraitExpr>(expr))
    return size(op);
  if (isa<ArraySubscriptExpr>(expr)) {
    const Expr *entry = entryOf(expr);
    if (isa_and_nonnull<ImplicitValueInitExpr>(entry))
      return APSInt::get(0);
    return entry ? Evaluator(unit, {.pin = environment.pin}).whole(entry) : std::nullopt;
  }
  if (const auto *op = dyn_cast<CallExpr>(expr))
    return call(op);
  const auto *op = dyn_cast<DeclRefExpr>(expr);
  return op ? name(op) : std::nullopt;
}

Integer Evaluator::unary(const UnaryOperator *op) {
  Integer operand = value(op->getSubExpr());
  if (!operand)
    return std::nullopt;
  if (op->isIncrementDecrementOp()) {
    const APSInt wide = operand->extend(operand->getBitWidth() + 2);
    const APSInt one(llvm::APInt(wide.getBitWidth(), 1), wide.isUnsigned());
    const Integer next = convert(op->isIncrementOp() ? wide + one : wide - one, op->getType());
    if (!store(op->getSubExpr(), next))
      return std::nullopt;
    return op->isPrefix() ? next : operand;
  }
  switch (op->getOpcode()) {
  case UO_Plus:
    return operand;
  case UO_Minus:
    return -*operand;
  case UO_Not:
    return ~*operand;
  case UO_LNot:
    return APSInt::get(operand->isZero());
  default:
    return std::nullopt;
  }
}

Integer Evaluator::binary(const BinaryOperator *op) {
  const BinaryOperatorKind kind = op->getOpcode();
  // `x && 0` and `x * 0` do not depend on x.
  const auto absorbs = [&](const Integer &known, const Expr *other) {
    const bool decides = known && (kind == BO_LOr ? known->getBoolValue() : known->isZero());
    return decides && isPure(unit, other) &&
           (op->isLogicalOp() || (kind == BO_Mul && !hasGenericType(unit, other)));
  };
  const Integer left = value(op->getLHS());
  if (op->isLogicalOp() && left && left->getBoolValue() == (kind == BO_LOr))
    return APSInt::get(kind == BO_LOr);
  if (!left && ((!op->isLogicalOp() && kind != BO_Mul) || !isPure(unit, op->getRHS())))
    return std::nullopt;
  const Integer right = value(op->getRHS());
  if (!left || !right) {
    if (absorbs(left, op->getRHS()) || absorbs(right, op->getLHS()))
      return APSInt::get(kind == BO_LOr);
    return std::nullopt;
  }
  if (op->isLogicalOp())
    return APSInt::get(right->getBoolValue());
  return kind == BO_Comma ? right : combine(kind, *left, *right);
}

Integer Evaluator::assign(const BinaryOperator *op) {
  if (!environment.store || !variableNamedBy(op->getLHS()))
    return std::nullopt;
  Integer result = value(op->getRHS());
  if (const auto *compound = dyn_cast<CompoundAssignOperator>(op); compound && result) {
    const QualType type = compound->getComputationLHSType();
    const Integer left = type->isIntegerType() ? convert(value(op->getLHS()), type) : std::nullopt;
    if (!left)
      return std::nullopt;
    result = combine(BinaryOperator::getOpForCompoundAssignment(op->getOpcode()), *left,
                     op->isShiftAssignOp() ? *result : *convert(result, type));
  }
  result = convert(result, op->getType());
  return store(op->getLHS(), result) ? result : std::nullopt;
}

Integer Evaluator::call(const CallExpr *call) {
  const auto builtin = builtinOf(call);
  const Builtin::Kind function = builtin ? builtin->kind : Builtin::Unknown;
  if (builtin ? function == Builtin::Arithmetic || function >= Builtin::Shuffle
              : !definitionCalledBy(call) || objectOf(call))
    return std::nullopt;
  SmallVector<APSInt, 3> arguments;
  for (const Expr *argument : call->arguments()) {
    const Integer known = value(argument);
    if (!known)
      return std::nullopt;
    arguments.push_back(*known);
  }
  if (!builtin)
    return interpret(unit, call, arguments, environment.pin);
  const bool countsBits = function == Builtin::CountOnes || function == Builtin::CountLeadingZeros;
  if (countsBits && findUntypedOption(unit, call))
    return std::nullopt;
  if (countsBits)
    return APSInt::get(function == Builtin::CountLeadingZeros ? arguments[0].countl_zero()
                                                              : arguments[0].popcount());
  if (function == Builtin::Absolute)
    return arguments[0].isNegative() ? -arguments[0] : arguments[0];
  if (function == Builtin::Minimum)
    return std::min(arguments[0], arguments[1]);
  if (function == Builtin::Maximum)
    return std::max(arguments[0], arguments[1]);
  if (function == Builtin::Clamp)
    return std::min(std::max(arguments[0], arguments[1]), arguments[2]);
  constexpr unsigned ExactBits = 24;
  if (!arguments[0].isSignedIntN(ExactBits) || !arguments[1].isSignedIntN(ExactBits) ||
      (arguments[0].isUnsigned() && (arguments[0].isSignBitSet() || arguments[1].isSignBitSet())))
    return std::nullopt;
  const Integer product = arithmetic(BO_Mul, arguments[0], arguments[1]);
  return product && function == Builtin::MultiplyAdd24 ? arithmetic(BO_Add, *product, arguments[2])
                                                       : product;
}

const Expr *Evaluator::entryOf(const Expr *lvalue) {
  const auto *subscript = dyn_cast<ArraySubscriptExpr>(lvalue->IgnoreParens());
  if (!subscript) {
    const VarDecl *table = variableNamedBy(lvalue);
    const bool isFixed = table && table->getType()->isArrayType() && table->getInit() &&
                         (!isPrivate(table) || table->getType().isConstant(unit.ast())) &&
                         !hasGenericType(unit, table) && !findOptionalLayout(unit, table) &&
                         (writtenSizesOf(table).size() == 1 ||
                          llvm::all_of(writtenSizesOf(table),
                                       [&](const Expr *size) { return !size || whole(size); }));
    return isFixed ? onlyValueOf(unit, table) : nullptr;
  }
  const Expr *row = aggregateOf(subscript);
  const Integer index =
      row && row->getType()->isArrayType() ? value(subscript->getIdx()) : std::nullopt;
  const auto *list = dyn_cast_or_null<InitListExpr>(index ? entryOf(row) : nullptr);
  if (!list || list->isStringLiteralInit() || *index < 0 || *index >= list->getNumInits())
    return nullptr;
  return list->getInit(index->getExtValue());
}

Integer Evaluator::name(const DeclRefExpr *name) {
  const ValueDecl *decl = name->getDecl();
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (Integer known = variable && environment.load ? environment.load(variable) : std::nullopt)
    return known;
  if (const auto *constant = dyn_cast<EnumConstantDecl>(decl)) {
    // The device chooses the size of a pointer, and another build that of a generic type.
    const auto isFixed = [&](const EnumConstantDecl *item) {
      return !findNode<Expr>(item->getInitExpr(), [&](const Expr *part) {
        const auto *other = dyn_cast<DeclRefExpr>(part);
        return isa<UnaryExprOrTypeTraitExpr>(part) ||
               (other && other->getDecl()->getDeclContext() != decl->getDeclContext());
      });
    };
    return llvm::all_of(cast<EnumDecl>(decl->getDeclContext())->enumerators(), isFixed)
               ? constant->getInitVal()
               : pinned(decl->getNameAsString(), name);
  }
  if (!variable)
    return std::nullopt;
  const InitialValue &initial = initialValueOf(unit, variable);
  const auto isAllowed = [&](const auto &pin) {
    return environment.pin && environment.pin(pin.first, pin.second);
  };
  return initial.value && llvm::all_of(initial.pins, isAllowed) ? initial.value : std::nullopt;
}

Integer Evaluator::size(const UnaryExprOrTypeTraitExpr *op) {
  SmallVector<const Expr *, 2> sizes;
  if (op->isArgumentType()) {
    if (unit.isGeneric(op->getArgumentTypeInfo()->getTypeLoc()))
      return std::nullopt;
  } else if (hasGenericType(unit, op->getArgumentExpr()) ||
             (op->getKind() != UETT_SizeOf && op->getKind() != UETT_VecStep)) {
    return std::nullopt;
  } else if (const VarDecl *variable = variableHolding(op->getArgumentExpr())) {
    sizes = writtenSizesOf(variable);
    if ((llvm::is_contained(sizes, nullptr) && hasGenericSize(unit, variable)) ||
        hasGenericElements(unit, variable))
      return std::nullopt;
  }
  const QualType type = op->getTypeOfArgument();
  // The device chooses the size of a pointer, and a member's dimensions may be configurable.
  if (!unit.ast().getBaseElementType(type)->hasIntegerRepresentation() &&
      !unit.ast().getBaseElementType(type)->hasFloatingRepresentation())
    return std::nullopt;
  if (languageOf(unit).isAddressSized(unit.ast().getBaseElementType(type)) ||
      (type->isArrayType() && sizes.empty()) ||
      llvm::any_of(sizes, [&](const Expr *size) { return size && !whole(size); }))
    return std::nullopt;
  return op->getIntegerConstantExpr(unit.ast());
}

std::optional<std::int64_t> narrow(const Integer &value) {
  return value ? value->tryExtValue() : std::nullopt;
}

} // namespace

Integer evaluate(const Unit &unit, const Expr *expr, const Environment &environment) {
  return Evaluator(unit, environment).whole(expr);
}

std::optional<std::int64_t> fixedValue(const Unit &unit, const Expr *expr) {
  return narrow(evaluate(unit, expr, {}));
}

std::optional<std::int64_t> pinnedValue(const Unit &unit, const Expr *expr, Pins &pins) {
  Pins used;
  const auto pin = [&](const std::string &text, std::int64_t value) {
    used[text] = value;
    return true;
  };
  const auto result = narrow(evaluate(unit, expr, {.pin = pin}));
  if (result)
    pins.merge(used);
  return result;
}

bool pinSigned(const Unit &unit, const Expr *option, decltype(Environment::pin) pin) {
  return option->getType()->isSignedIntegerType() &&
         pin("(0 * " + unit.optionAt(option)->name.str() + " - 1) / 2", 0);
}

} // namespace unspill
