#include "steps/group/MoveToConstant.h"

#include "analysis/memory/Kernel.h"
#include "analysis/values/Constants.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"
#include "steps/group/RedirectTables.h"

using namespace clang;

namespace unspill {
namespace {

bool isLocalName(const DeclRefExpr *name) { return name->getDecl()->getParentFunctionOrMethod(); }

bool isLocalType(QualType type) {
  const auto *alias = type->getAs<TypedefType>();
  const TagDecl *tag = type->getAsTagDecl();
  return (alias && alias->getDecl()->getParentFunctionOrMethod()) ||
         (tag && tag->getParentFunctionOrMethod());
}

/// Whether the table's type is written with names that only its function knows.
bool hasLocalType(const Unit &unit, const VarDecl *table) {
  return isLocalType(table->getType()) ||
         isLocalType(unit.ast().getBaseElementType(table->getType())) ||
         llvm::any_of(writtenSizesOf(table),
                      [](const Expr *size) { return findNode<DeclRefExpr>(size, isLocalName); });
}

/// Replaces the function's own enumerators in the initialiser by their values.
Outcome spellOutLocalNames(Edits &edits, const VarDecl *table) {
  const Unit &unit = edits.unit;
  const Expr *stuck = findNode<Expr>(table->getInit(), [&](const Expr *part) {
    // Designators are only in the list as it was written.
    if (const auto *list = dyn_cast<InitListExpr>(part); list && list->getSyntacticForm())
      return findNode<DesignatedInitExpr>(list->getSyntacticForm(), [](const Expr *designated) {
               return findNode<DeclRefExpr>(designated, isLocalName);
             }) != nullptr;
    const auto *conversion = dyn_cast<ExplicitCastExpr>(part);
    const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(part);
    const auto *name = dyn_cast<DeclRefExpr>(part);
    if (!name || !isLocalName(name))
      return (conversion && isLocalType(conversion->getTypeAsWritten())) ||
             (size && isLocalType(size->getTypeOfArgument()));
    const auto value = fixedValue(unit, name);
    if (value)
      edits.replace(name, number(*value));
    return !value;
  });
  if (!stuck)
    return std::nullopt;
  return Refusal{unit.place(stuck), unit.quote(stuck) + " has no meaning outside the function"};
}

} // namespace

Outcome moveToConstant(Edits &edits, const VarDecl *table, bool inPlace) {
  const Unit &unit = edits.unit;
  const DeclStmt *statement = unit.declaration(table);
  const auto declaration = takeApart(edits, statement);
  if (!declaration)
    return std::nullopt;
  const Range written = unit.extent(statement->getSourceRange());

  if (inPlace) {
    setAddressSpace(edits, declaration->specifiers, Space::Constant);
    redirectTables(edits, Redirection{table, refer(table)}, Space::Constant);
    return std::nullopt;
  }

  const std::string name =
      edits.freshGlobalName(edits.function.getNameAsString() + "_" + table->getNameAsString());
  if (auto refusal = spellOutLocalNames(edits, table))
    return refusal;
  Text moved;
  if (hasLocalType(unit, table)) {
    const QualType element = unit.ast().getBaseElementType(table->getType());
    if (element->isRecordType() || hasGenericSize(unit, table))
      return Refusal{unit.place(statement),
                     "the type of " + quote(table) + " has no meaning outside the function",
                     "declare the type at program scope"};
    moved = languageOf(unit).keyword(Space::Constant, unit.style()) + " " + nameOf(unit, element) +
            " " + name + dimensionsOf(table) + " = " +
            edits.take(table->getInit()).text.duplicate() + ";";
  } else {
    setAddressSpace(edits, declaration->specifiers, Space::Constant);
    edits.replace(declaration->of(table).name, name);
    moved = edits.take(written).duplicate();
  }
  edits.removeStatement(statement);
  redirectTables(edits, Redirection{table, name}, Space::Constant);
  edits.insertAbove(&edits.function, moved);
  return std::nullopt;
}

} // namespace unspill
