#include "analysis/values/Pins.h"

#include "analysis/values/Constants.h"
#include "analysis/values/Types.h"

using namespace clang;

namespace unspill {

namespace {

struct Layouts {
  std::unordered_map<const VarDecl *, std::optional<const Expr *>> byVariable;
};

bool isOption(const Expr *expr) { return isa<OpaqueValueExpr>(expr->IgnoreImpCasts()); }

} // namespace

Expression bothConstants(const Unit &unit, const Expression &first, const Expression &second) {
  if (first.text.empty() || second.text.empty() || unit.ast().getLangOpts().CPlusPlus)
    return joined(first, BO_LAnd, second);
  const auto operand = [](const Expression &test) {
    return test.precedence == Precedence::BitAnd ? test.text : test.as(Precedence::Primary);
  };
  return {operand(first) + " & " + operand(second), Precedence::BitAnd};
}

Expression testOf(const Unit &unit, const Pins &pins) {
  Expression test;
  for (const auto &[text, value] : pins)
    test = bothConstants(unit, test, binary({text}, BO_EQ, number(value)));
  return test;
}

bool isGuaranteed(const Unit &unit, const Stmt *node, const std::string &text, std::int64_t value) {
  const std::function<bool(const Expr *)> implies = [&](const Expr *test) {
    const auto *op = dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts());
    // `a & b` is zero if either is.
    if (op && (op->getOpcode() == BO_LAnd || op->getOpcode() == BO_And))
      return implies(op->getLHS()) || implies(op->getRHS());
    // The same text may name something else at the guard.
    Expr::EvalResult here;
    const auto left = op && op->getOpcode() == BO_EQ ? unit.spelled(op->getLHS()->getSourceRange())
                                                     : std::nullopt;
    return left && unit.text().str().slice(left->begin, left->end) == text &&
           fixedValue(unit, op->getRHS()) == value &&
           op->getLHS()->EvaluateAsInt(here, unit.ast()) && here.Val.getInt() == value;
  };
  for (const Stmt *parent; (parent = unit.parent(node)); node = parent)
    if (const auto *branch = dyn_cast<IfStmt>(parent);
        branch && branch->getThen() == node && implies(branch->getCond()))
      return true;
  return false;
}

const Expr *findOptionalLayout(const Unit &unit, const VarDecl *variable) {
  std::optional<const Expr *> &known = unit.memo<Layouts>().byVariable[variable];
  if (known)
    return *known;
  const std::function<const Expr *(const Expr *)> find = [&](const Expr *value) -> const Expr * {
    if (isOption(value) && value->getType()->isArrayType())
      return value;
    if (const auto *designated = dyn_cast<DesignatedInitExpr>(value)) {
      for (unsigned i = 1; i < designated->getNumSubExprs(); ++i)
        if (!fixedValue(unit, designated->getSubExpr(i)))
          return designated->getSubExpr(i);
      return find(designated->getInit());
    }
    const auto *list = dyn_cast<InitListExpr>(value);
    if (!list)
      return nullptr;
    // Without braces of its own, a member takes as many values as it has room for.
    const InitListExpr *parts = list->isSemanticForm() ? list : list->getSemanticForm();
    if (hasGenericLayout(unit, parts->getType()))
      if (const Expr *elided = findNode<InitListExpr>(parts, [&](const InitListExpr *inner) {
            const auto isGiven = [&](const Expr *value) {
              return isa<DeclRefExpr, CallExpr, FloatingLiteral>(value) ||
                     (isa<IntegerLiteral>(value) && fixedValue(unit, value) != 0);
            };
            return inner != parts && !inner->getSyntacticForm() && findNode<Expr>(parts, isGiven);
          }))
        return elided;
    // Where the list has room, a macro could stand for several values.

    const bool hasRoom = parts->hasArrayFiller() || findNode<ImplicitValueInitExpr>(parts) ||
                         llvm::is_contained(writtenSizesOf(variable), nullptr);
    for (const Expr *item :
         (list->getSyntacticForm() && !unit.ast().getLangOpts().CPlusPlus ? list->getSyntacticForm()
                                                                          : list)
             ->inits())
      if (const Expr *found =
              hasRoom && isOption(item) &&
                      !unit.optionAt(item->IgnoreImpCasts()).value_or(Option{}).isTyped
                  ? item
                  : find(item))
        return found;
    return nullptr;
  };
  // A designator that reads this very table finds nothing in it meanwhile.
  known = variable->getInit();
  known = variable->getInit() ? find(variable->getInit()) : nullptr;
  return *known;
}

SmallVector<const Expr *, 2> writtenSizesOf(const DeclaratorDecl *array) {
  SmallVector<const Expr *, 2> sizes;
  for (TypeLoc type = array->getTypeSourceInfo()->getTypeLoc();
       type && type.getType()->isArrayType();) {
    if (const auto written = type.getAs<ArrayTypeLoc>())
      sizes.push_back(written.getSizeExpr());
    // The dimensions of a template's argument are written elsewhere.
    if (type.getAs<SubstTemplateTypeParmTypeLoc>() || type.getAs<DecltypeTypeLoc>())
      break;
    const auto alias = type.getAs<TypedefTypeLoc>();
    type = alias ? alias.getDecl()->getTypeSourceInfo()->getTypeLoc() : type.getNextTypeLoc();
  }
  return sizes;
}

bool pinSizes(const Unit &unit, const DeclaratorDecl *array, Pins &pins) {
  return llvm::all_of(writtenSizesOf(array),
                      [&](const Expr *size) { return !size || pinnedValue(unit, size, pins); });
}

} // namespace unspill
