#include "steps/emit/PickLanes.h"

#include "steps/emit/Selects.h"

using namespace clang;

namespace unspill {
namespace {

unsigned lanesOf(const Expr *vector) {
  return vector->getType()->castAs<VectorType>()->getNumElements();
}

Outcome pickByMask(Edits &edits, Prelude &prelude, const CallExpr *shuffle) {
  const Unit &unit = edits.unit;
  const unsigned sources = shuffle->getNumArgs() - 1;
  const Expr *mask = shuffle->getArg(sources);
  const unsigned width = lanesOf(shuffle->getArg(0));
  SmallVector<unsigned, 16> lanes;
  for (unsigned lane = 0; lane < lanesOf(mask); ++lane) {
    const auto value = fixedLane(unit, mask, lane);
    if (!value || hasGenericType(unit, shuffle))
      return Refusal{unit.place(mask), "this mask is known only at run time"};
    lanes.push_back(*value & (width * sources - 1));
  }
  Sequence sequence(edits, prelude, shuffle);
  SmallVector<Text, 2> vectors;
  for (unsigned i = 0; i < sources; ++i) {
    const Expr *source = shuffle->getArg(i);
    const Expression value = edits.take(source);
    const bool isUsedAsIs = sources == 1 || variableNamedBy(source);
    vectors.push_back(
        (isUsedAsIs ? value : sequence.define(nameOf(unit, source->getType()), "lanes", value))
            .as(Precedence::Primary));
  }
  std::vector<Text> parts;
  for (const unsigned lane : lanes)
    parts.push_back(vectors[lane / width] + languageOf(unit).swizzle(lane % width));
  sequence.finish(sources == 1
                      ? Expression{vectors[0] + languageOf(unit).swizzle(lanes)}
                      : languageOf(unit).vectorLiteral(nameOf(unit, shuffle->getType()), parts));
  return std::nullopt;
}

Outcome pickByIndex(Edits &edits, Prelude &prelude, const Selection &selection) {
  const Unit &unit = edits.unit;
  const Expr *vector = cast<ArraySubscriptExpr>(selection.picked)->getBase();
  if (hasGenericType(unit, vector) && !isa<AsTypeExpr>(vector->IgnoreParens()))
    return Refusal{unit.place(vector), "build options can change the width of this vector"};
  Sequence sequence(edits, prelude, selection.node(unit));
  Expression base = edits.take(vector);
  if (!vector->isGLValue())
    base = sequence.define(nameOf(unit, vector->getType()), "lanes", base);
  else if (!isPure(unit, vector))
    return Refusal{unit.place(vector), "this vector is chosen with a side effect",
                   "move the side effect to a statement of its own"};
  return select(edits, sequence, selection, [&](ArrayRef<std::int64_t> at) {
    return base.as(Precedence::Primary) + languageOf(unit).swizzle(static_cast<unsigned>(at[0]));
  });
}

} // namespace

Outcome pickLanes(Edits &edits, const ArrayGoal &goal) {
  const Unit &unit = edits.unit;
  const std::vector<const Expr *> list = goal.indicesIn(unit, edits.function);
  const llvm::DenseSet<const Expr *> indices(list.begin(), list.end());
  const std::vector<const VarDecl *> variables = goal.variablesIn(edits);
  llvm::DenseMap<const Stmt *, Selection> selections;
  return rewriteExpressions(edits, [&](const Stmt *node, Prelude &prelude) -> Outcome {
    if (const auto *call = dyn_cast<CallExpr>(node);
        call && isShuffle(call) && llvm::any_of(call->arguments(), [&](const Expr *argument) {
          const VarDecl *variable = variableNamedBy(argument);
          return argument != call->getArg(call->getNumArgs() - 1) &&
                 llvm::is_contained(variables, variable);
        }))
      return pickByMask(edits, prelude, call);
    const auto *subscript = dyn_cast<ArraySubscriptExpr>(node);
    if (subscript && subscript->getBase()->getType()->isVectorType() &&
        indices.contains(subscript->getIdx())) {
      const Expr *vector = subscript->getBase();
      const Interval range = possibleValuesOf(unit, subscript->getIdx(), lanesOf(vector));
      if (range.count() == 1 && isPure(unit, subscript->getIdx())) {
        edits.replace(subscript, {edits.take(vector).as(Precedence::Primary) +
                                  languageOf(unit).swizzle(static_cast<unsigned>(range.low))});
      } else {
        const Selection selection{
            subscript, accessOf(unit, subscript),          {subscript->getIdx()},
            {range},   nameOf(unit, subscript->getType()), "lane"};
        selections.try_emplace(selection.node(unit), selection);
      }
    }
    const auto found = selections.find(node);
    return found == selections.end() ? std::nullopt : pickByIndex(edits, prelude, found->second);
  });
}

} // namespace unspill
