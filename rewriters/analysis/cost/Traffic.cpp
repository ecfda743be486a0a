#include "analysis/cost/Traffic.h"

#include "analysis/cost/Registers.h"
#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Elements.h"
#include "analysis/memory/Reach.h"
#include "analysis/memory/Spaces.h"
#include "analysis/values/Affine.h"
#include "analysis/values/Ranges.h"

using namespace clang;

namespace unspill {
namespace {

/// Whether an index differs between work-items only in how many steps they have taken, as the top
/// of a stack does. One that is computed from data scatters.
bool movesInSteps(const Unit &unit, const Uniformity &uniformity, const Expr *index,
                  unsigned depth = 0) {
  constexpr unsigned Deepest = 3;
  const auto affine = affineOf(unit, index);
  return uniformity.isUniform(index) ||
         (affine && depth < Deepest &&
          llvm::all_of(
              affine->terms,
              [&](const auto &term) {
                const VarDecl *variable = variableNamedBy(term.second.expr);
                if (!variable || !unit.declaration(variable))
                  return uniformity.isUniform(term.second.expr);
                const auto isStep = [&](const Expr *write) {
                  const auto *assignment = dyn_cast<BinaryOperator>(write);
                  return !assignment ||
                         (!findUse(assignment->getRHS(), variable) &&
                          movesInSteps(unit, uniformity, assignment->getRHS(), depth + 1));
                };
                return (!variable->getInit() ||
                        movesInSteps(unit, uniformity, variable->getInit(), depth + 1)) &&
                       llvm::all_of(
                           writesIn(unit, variable, unit.parent(unit.declaration(variable))),
                           isStep);
              }));
}

/// Whether some loop around the load makes it again for the same addresses.
bool isRepeated(const Unit &unit, const Expr *load) {
  llvm::SmallPtrSet<const VarDecl *, 4> inner;
  for (const Stmt *loop = load; loop; loop = unit.parent(loop)) {
    if (!isLoop(loop))
      continue;
    const auto moves = [&](const DeclRefExpr *name) {
      const VarDecl *variable = variableNamedBy(name);
      return variable && !inner.contains(variable) &&
             (isDeclaredIn(unit, variable, loop) || !writesIn(unit, variable, loop).empty());
    };
    // A compiler hoists a load that not even an inner loop moves.
    if (!inner.empty() && !findNode<DeclRefExpr>(load, moves))
      return true;
    for (const Counter &counter : countersOf(unit, Loop(loop)))
      inner.insert(counter.variable);
  }
  return false;
}

void addTouches(const Unit &unit, const VarDecl *variable, const Touch &above, Workload &workload,
                std::vector<Touch> &touches) {
  for (const DeclRefExpr *use : unit.uses(variable)) {
    const Reach reach = reachOf(unit, use);
    Touch touch = above;
    touch.words *= workload.executions(use);
    if (reach.kind == Reach::Pass && reach.parameter && unit.user(use) == reach.whole &&
        !llvm::is_contained(above.calls, reach.whole)) {
      touch.calls.push_back(cast<CallExpr>(reach.whole));
      addTouches(unit, reach.parameter, touch, workload, touches);
      continue;
    }
    touch.node = use;
    while (touch.indices.size() < touch.sizes.size())
      if (const auto *subscript = dyn_cast_or_null<ArraySubscriptExpr>(unit.user(touch.node))) {
        touch.indices.push_back(subscript->getIdx());
        touch.node = subscript;
      } else {
        break;
      }
    const Access access = accessOf(unit, touch.node);
    touch.words *=
        wordsOf(unit.ast(), access.target->getType()) * (access.kind == Access::Update ? 2 : 1);
    touch.written = access.kind == Access::Update ? 0.5 : access.writes();
    if (touch.indices.size() == touch.sizes.size() && access.kind != Access::Unevaluated)
      touches.push_back(std::move(touch));
  }
}

} // namespace

std::vector<Touch> touchesOf(const Unit &unit, const VarDecl *variable, Workload &workload) {
  std::vector<Touch> touches;
  if (const auto *vector = variable->getType()->getAs<VectorType>())
    for (const Expr *index : indicesOf(unit, variable))
      touches.push_back({index, {index}, {vector->getNumElements()}, workload.executions(index)});
  else
    addTouches(unit, variable, {.sizes = dimensionsOf(unit.ast(), variable->getType()), .words = 1},
               workload, touches);
  return touches;
}

double choicesOf(const Unit &unit, const Touch &touch, IndexTest varies) {
  double choices = 1;
  for (const auto &[index, size] : llvm::zip(touch.indices, touch.sizes))
    if (varies(index))
      choices *= possibleValuesOf(unit, index, size).count();
  return choices;
}

void addTraffic(const Unit &unit, const Touch &touch, IndexTest isRunTime, Uniformity &uniformity,
                const Settings &settings, ArrayCosts &costs) {
  if (!touch.calls.empty())
    uniformity.add(*definitionCalledBy(touch.calls.back()));
  const bool isStepped = llvm::all_of(touch.indices, [&](const Expr *index) {
    return !isRunTime(index) || movesInSteps(unit, uniformity, index);
  });
  const double choices = choicesOf(unit, touch, [&](const Expr *index) {
    return isRunTime(index) && !uniformity.isUniform(index);
  });
  const double spread = isStepped ? settings.steppedSpread : settings.cacheSpread * settings.lanes;
  costs.wordsMoved += touch.words;
  const double scatter = touch.words * (std::min(choices, spread) - 1);
  costs.scatter += scatter;
  costs.wordsWritten += touch.words * touch.written;
  costs.scatterWritten += scatter * touch.written;
  if (const QualType element = touch.node->getType();
      element->isScalarType() && unit.ast().getTypeSize(element) < 32)
    costs.packedAccesses += touch.words * (touch.written == 0.5 ? 0.5 : 1);
}

double reloadsIn(const Unit &unit, const FunctionDecl &function, const Uniformity &uniformity,
                 Workload &workload) {
  double count = 0;
  forEach<ArraySubscriptExpr>(function.getBody(), [&](const ArraySubscriptExpr *load) {
    if (spaceOf(unit, load) == Space::Global && accessOf(unit, load).kind == Access::Read &&
        uniformity.addressVariation(load) && isRepeated(unit, load))
      count += workload.executions(load);
  });
  return count;
}

} // namespace unspill
