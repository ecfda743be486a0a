#include "steps/expose/ArrayGoal.h"

#include "source/text/Suppression.h"

using namespace clang;

namespace unspill {

Origin originOf(const Unit &unit, const VarDecl *variable) { return unit.idOf(*variable).origin; }

void ArrayGoal::add(const Unit &unit, const VarDecl *variable) {
  add(originOf(unit, variable), variable->getName());
}

void ArrayGoal::rely(const Unit &unit, const Stmt *node, const Pins &facts) {
  for (const auto &[text, value] : facts)
    if (!isGuaranteed(unit, node, text, value))
      pins[text] = value;
}

Outcome ArrayGoal::relyOnSizes(const Unit &unit, const Stmt *node, const DeclaratorDecl *array) {
  Pins facts;
  if (!pinSizes(unit, array, facts))
    return Refusal{unit.place(array->getLocation()),
                   "the size of " + quote(array) +
                       " depends on build options in a way that no test can name",
                   "size it with a plain macro"};
  rely(unit, node, facts);
  return std::nullopt;
}

std::vector<const VarDecl *> ArrayGoal::variablesIn(const Unit &unit,
                                                    const FunctionDecl &function) const {
  std::vector<const VarDecl *> found;
  forEachVariable(function.getBody(), [&](const VarDecl *variable) {
    const QualType type = variable->getType();
    if ((holdsArray(type) || type->isVectorType()) && isPrivate(variable) &&
        (members.contains(unit.idOf(*variable)) ||
         temporaries.contains(variable->getNameAsString())) &&
        !isSuppressed(unit.text().str(), unit.offset(variable->getLocation()), rule))
      found.push_back(variable);
  });
  return found;
}

std::vector<const Expr *> ArrayGoal::indicesIn(const Unit &unit,
                                               const FunctionDecl &function) const {
  std::vector<const Expr *> indices;
  for (const VarDecl *variable : variablesIn(unit, function))
    llvm::append_range(indices, indicesOf(unit, variable));
  return indices;
}

} // namespace unspill
