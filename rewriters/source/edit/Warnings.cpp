#include "source/edit/Warnings.h"

#include "source/builds/OtherBuilds.h"

using namespace clang;

namespace unspill {
namespace {

const BinaryOperator *findOperator(const Unit &unit,
                                   llvm::function_ref<bool(const BinaryOperator *)> test) {
  for (const FunctionDecl *function : unit.functions())
    if (const auto *found = findNode<BinaryOperator>(function->getBody(), test))
      return found;
  return nullptr;
}

std::vector<const BinaryOperator *> findConstantOperands(const Unit &unit) {
  std::vector<const BinaryOperator *> found;
  findOperator(unit, [&](const BinaryOperator *op) {
    const Expr *right = op->getRHS();
    if (op->isLogicalOp() && op->getOperatorLoc().isFileID() && right->getType()->isIntegerType() &&
        !right->getType()->isBooleanType() && !right->containsErrors() &&
        right->isEvaluatable(unit.ast()))
      found.push_back(op);
    return false;
  });
  return found;
}

} // namespace

Outcome checkNoNewWarning(const Unit &before, const Unit &after) {
  for (const Parse::Error &warning : after.parsed().warnings)
    if (!std::ranges::count(before.parsed().warnings, warning.id, &Parse::Error::id))
      return Refusal{after.place(warning.location),
                     "the rewritten code would not build with -Werror: " + warning.text};
  return std::nullopt;
}

Outcome checkNothingLeftUnused(const Unit &before, const Unit &after) {
  const auto unusedIn = [](const Unit &unit) {
    std::map<std::string, const ValueDecl *> unused;
    for (const Decl *decl : unit.declarations())
      if (const auto *value = dyn_cast<ValueDecl>(decl);
          value && isa<FunctionDecl, VarDecl>(value) && !value->isExternallyVisible() &&
          !value->isReferenced() && unit.ast().getLangOpts().CPlusPlus)
        unused.emplace(value->getQualifiedNameAsString(), value);
    return unused;
  };
  const auto earlier = unusedIn(before);
  for (const auto &[name, decl] : unusedIn(after))
    if (!earlier.contains(name))
      return Refusal{after.place(decl->getLocation()),
                     "the rewritten code would not build with -Werror: " + quote(decl) +
                         " would be unused"};
  return std::nullopt;
}

Outcome checkNoNewConstantOperand(const Unit &before, const Unit &after) {
  const std::vector<const BinaryOperator *> found = findConstantOperands(after);
  if (found.size() <= findConstantOperands(before).size())
    return std::nullopt;
  return Refusal{after.place(found.front()),
                 "the rewritten code would not build with -Werror on some "
                 "drivers: a logical operator would have a constant operand"};
}

Outcome checkNoNewConstantWithOption(const Unit &after, const Text &edited) {
  const auto isNew = [&](SourceLocation token) {
    return after.isInText(token) && edited.mark(after.offset(token)) == Unmarked;
  };
  const BinaryOperator *added = findOperator(after, [&](const BinaryOperator *op) {
    return !op->isComparisonOp() && !op->isLogicalOp() && !isNew(op->getOperatorLoc()) &&
           !op->containsErrors() && op->isEvaluatable(after.ast()) &&
           findNode<IntegerLiteral>(op,
                                    [&](const Expr *part) { return isNew(part->getBeginLoc()); }) &&
           findNode(op, [&](const Stmt *part) { return after.optionAt(part); });
  });
  if (!added)
    return std::nullopt;
  return Refusal{after.place(added),
                 "this would become a constant, which -Werror may reject for another option",
                 ListBuildsCure};
}

} // namespace unspill
