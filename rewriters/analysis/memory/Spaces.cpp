#include "analysis/memory/Spaces.h"

#include "analysis/memory/Pointers.h"
#include "analysis/memory/Uses.h"
#include "source/parse/Walk.h"

using namespace clang;

namespace unspill {
namespace {

using Seen = llvm::SmallPtrSet<const VarDecl *, 4>;

/// Nothing for a pointer that only goes round in a circle.
std::optional<Space> spaceAt(const Unit &unit, Root root, Seen &seen) {
  if (root.variable)
    return spaceOf(root.variable);
  const VarDecl *pointer = variableNamedBy(root.pointer);
  if (!pointer || !isPlain(unit, pointer))
    return Space::Generic;
  if (!seen.insert(pointer).second)
    return std::nullopt;
  std::optional<Space> space;
  const auto add = [&](std::optional<Space> other) {
    if (other)
      space = space && space != other ? Space::Generic : other;
  };
  if (isa<ParmVarDecl>(pointer))
    add(isKernel(*cast<FunctionDecl>(pointer->getDeclContext())) ? Space::Global : Space::Generic);
  else if (pointer->hasInit())
    add(spaceAt(unit, rootOfPointer(pointer->getInit()), seen));
  for (const DeclRefExpr *use : unit.uses(pointer))
    if (const Access access = accessOf(unit, use); access.kind == Access::Write)
      add(spaceAt(unit, rootOfPointer(cast<BinaryOperator>(access.operation)->getRHS()), seen));
  return space;
}

Space spaceAt(const Unit &unit, Root root) {
  const auto [known, isNew] =
      unit.memo<std::map<std::pair<const VarDecl *, const VarDecl *>, Space>>().try_emplace(
          {root.variable, variableNamedBy(root.pointer)});
  if (Seen seen; isNew)
    known->second = spaceAt(unit, root, seen).value_or(Space::Generic);
  return known->second;
}

} // namespace

Space spaceOf(const Unit &unit, const Expr *lvalue) {
  if (has(unit, Feature::SpacesInTypes))
    return languageOf(unit).spaceOf(lvalue->getType());
  return lvalue->isLValue() ? spaceAt(unit, rootOfLValue(lvalue)) : Space::Private;
}

Space spaceBehind(const Unit &unit, const Expr *pointer) {
  const QualType type = pointer->getType();
  if (type->isArrayType())
    return spaceOf(unit, pointer);
  return has(unit, Feature::SpacesInTypes) ? languageOf(unit).spaceOf(type->getPointeeType())
                                           : spaceAt(unit, rootOfPointer(pointer));
}

} // namespace unspill
