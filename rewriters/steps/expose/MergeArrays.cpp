#include "steps/expose/MergeArrays.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Footprint.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Initializers.h"
#include "steps/expose/Views.h"

using namespace clang;

namespace unspill {
namespace {

const VarDecl *partnerOf(const Unit &unit, const VarDecl *array) {
  const Aliases own(unit, array);
  const Stmt *block = unit.parent(unit.declaration(array));
  const VarDecl *partner = nullptr;
  if (!own.pointers.empty())
    forEachVariable(block, [&](const VarDecl *other) {
      if (!partner && other != array && other->getType()->isConstantArrayType() &&
          isPrivate(other) && unit.parent(unit.declaration(other)) == block &&
          llvm::any_of(Aliases(unit, other).pointers,
                       [&](const VarDecl *pointer) { return own.pointers.contains(pointer); }))
        partner = other;
    });
  return partner;
}

} // namespace

Outcome mergeArrays(Edits &edits, ArrayGoal &goal, const VarDecl *array) {
  const Unit &unit = edits.unit;
  const ASTContext &ast = unit.ast();
  const VarDecl *partner = partnerOf(unit, array);
  if (!partner)
    return std::nullopt;
  const bool isFirst = unit.offset(array->getLocation()) < unit.offset(partner->getLocation());
  const std::array<const VarDecl *, 2> pair{isFirst ? array : partner, isFirst ? partner : array};
  const Text type = elementTypeOf(unit, array);
  for (const VarDecl *one : pair) {
    const DeclStmt *declaration = unit.declaration(one);
    const auto isSized = [&](const DeclRefExpr *use) {
      return !isa<ImplicitCastExpr>(unit.parent(use)) ||
             accessOf(unit, use).kind == Access::Unevaluated;
    };
    // resolvePointers says why arrays that cannot be joined are left.
    if (type.empty() || elementTypeOf(unit, one).str() != type.str() ||
        dimensionsOf(ast, one->getType()).size() != 1 ||
        ast.getBaseElementType(one->getType()).isVolatileQualified() ||
        one->getType().isConstant(ast) || llvm::any_of(unit.uses(one), isSized) ||
        findNode<DeclRefExpr>(one->getInit(), [&](const DeclRefExpr *use) {
          return llvm::is_contained(pair, use->getDecl());
        }))
      return std::nullopt;

    if (auto refusal = checkFixedLayout(unit, one))
      return refusal;
    if (!declaration->isSingleDecl())
      return separateDeclarators(edits, declaration);
  }

  const std::string name =
      edits.freshName(pair[0]->getNameAsString() + "_" + pair[1]->getNameAsString());
  const Expression firstSize = sizesOf(unit, pair[0]).front();
  const Expression size = plus(firstSize, sizesOf(unit, pair[1]).front());
  goal.add(originOf(unit, array), name);
  for (const VarDecl *one : pair)
    for (const DeclRefExpr *use : unit.uses(one))
      edits.replace(use, one == pair[0] ? Expression{name} : binary({name}, BO_Add, firstSize));
  for (const VarDecl *one : pair) {
    const Expression start = one == pair[0] ? number(0) : firstSize;
    std::vector<Text> statements;
    if (one == pair[0])
      statements.push_back(type + " " + Text::standingFor(name, originOf(unit, array)) + "[" +
                           size.text + "];");
    const auto store = [&](const Expression &index, const Text &value) {
      return name + "[" + plus(start, index).text + "] = " + assignable(unit, type, value) + ";";
    };
    if (one->getInit()) {
      const Expression i{edits.freshName("element")};
      statements.push_back(
          overEveryElement(unit, i, sizesOf(unit, one), store(i, zeroElementOf(unit, one))));
    }
    for (const ElementValue &value : takeElementValues(edits, one))
      statements.push_back(store(number(value.position), value.text));
    edits.replaceStatement(unit.declaration(one), lines(statements));
  }
  return std::nullopt;
}

} // namespace unspill
