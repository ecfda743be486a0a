#include "steps/group/RedirectTables.h"

#include "analysis/memory/Tables.h"
#include "source/text/Style.h"
#include "steps/group/GroupCode.h"
#include "steps/group/Specialize.h"

using namespace clang;

namespace unspill {

void redirectTables(Edits &edits, ArrayRef<Redirection> tables, Space space) {
  const Unit &unit = edits.unit;
  const auto tableOf = [&](const DeclRefExpr *name) {
    return std::ranges::find(tables, name->getDecl(), &Redirection::table);
  };
  const auto keepsName = [](const Redirection *table) {
    return table->name.str() == table->table->getName();
  };
  const auto follows = [&](const DeclRefExpr *name, Variant &variant) {
    const Redirection *table = tableOf(name);
    if (table == tables.end())
      return variant.bound.contains(dyn_cast<ParmVarDecl>(name->getDecl()));
    if (space == Space::Local && !keepsName(table) && !wantsLocalCopy(unit, tableUseOf(unit, name)))
      return false;
    variant.extras.insert(table - tables.begin());
    return true;
  };
  const auto editBody = [&](const Variant &variant) {
    for (const DeclRefExpr *name : variant.mentions)
      if (const Redirection *table = tableOf(name); table != tables.end() && !keepsName(table))
        replaceToken(edits, name->getLocation(), table->name);
  };
  const auto redeclare = [&](const ParmVarDecl *parameter) {
    edits.requireWritten(parameter->getLocation());
    setAddressSpace(edits,
                    {unit.offset(parameter->getBeginLoc()), unit.offset(parameter->getLocation())},
                    space);
  };
  const auto parameter = [&](size_t number) {
    const auto &[table, name] = tables[number];
    const Text rows = dimensionsOf(table, 1);
    const Text type = spell(unit, unit.ast().getBaseElementType(table->getType()));
    return join({qualifierFor(unit, space),
                 rows.empty() ? "const " + type + " *" + name : type + " (*" + name + ")" + rows},
                " ");
  };
  specializeHelpers(
      edits,
      {space == Space::Local ? "local" : tables.front().name.str().str(), follows, editBody,
       has(unit, Feature::SpacesInTypes) ? decltype(Specialization::redeclare)(redeclare) : nullptr,
       parameter, [&](size_t number) { return tables[number].name; }});
}

void setAddressSpace(Edits &edits, Range specifiers, Space space) {
  const Unit &unit = edits.unit;
  if (!has(unit, Feature::SpacesInTypes))
    return edits.replace(specifiers, languageOf(unit).keyword(space, unit.style()) + " " +
                                         edits.take(specifiers));
  const StringRef source = unit.text().str();
  Text result =
      languageOf(unit).keyword(space, unit.style()) + (space == Space::Constant ? " " : " const ");
  unsigned done = specifiers.begin;
  for (const ExpandedToken &token : unit.tokensIn(specifiers)) {
    if (token.kind == tok::star || token.kind == tok::l_brace)
      break;
    if (!languageOf(unit).namesSpace(token.kind) && token.kind != tok::kw_const)
      continue;
    // A macro that is only this keyword goes with it.
    const Range written = unit.extent(token.location);
    if (unit.tokensIn(written).size() > 1)
      return edits.requireWritten(token.location);
    result.append(unit.text(), {done, written.begin});
    done = std::min<unsigned>(specifiers.end, source.find_first_not_of(" \t", written.end));
  }
  edits.replace(specifiers, result.append(unit.text(), {done, specifiers.end}));
}

Text dimensionsOf(const VarDecl *array, unsigned first) {
  Text text;
  const ASTContext &ast = array->getASTContext();
  unsigned index = 0;
  for (const auto *type = ast.getAsConstantArrayType(array->getType()); type;
       type = ast.getAsConstantArrayType(type->getElementType()))
    if (index++ >= first)
      text += "[" + std::to_string(type->getZExtSize()) + "]";
  return text;
}

} // namespace unspill
