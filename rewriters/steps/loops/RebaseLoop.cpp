//   for (int y = id - H; y <= id + H; y++)        for (int step = 0; step < 2 * H + 1; step++) {
//     ...                                    =>     const int y = id - H + step;
//                                                   ...
#include "analysis/loops/TripLimit.h"
#include "steps/emit/Declarators.h"
#include "steps/loops/LoopRewrite.h"

using namespace clang;

namespace unspill {
namespace {

/// Whether arithmetic that may wrap can only make the loop shorter than its distance says.
bool isUpperLimit(const LoopRewrite &rewrite, const Bound &bound, const Affine &distance) {
  const Unit &unit = rewrite.unit;
  const ASTContext &ast = unit.ast();
  const QualType type = bound.counter.variable->getType();
  const QualType start = bound.counter.start->IgnoreParenImpCasts()->getType();
  const QualType limit = bound.limit->IgnoreParenImpCasts()->getType();
  const bool isOneType = !distance.changesWidth && ast.hasSameUnqualifiedType(type, bound.type) &&
                         ast.hasSameUnqualifiedType(start, limit) &&
                         ast.getIntWidth(start) == ast.getIntWidth(type);
  // An int that ran on towards a limit that it cannot hold would overflow, which is undefined.
  const bool isIntBelowSize = nameOf(unit, type) == "int" &&
                              ast.getIntWidth(bound.type) > ast.getIntWidth(type) &&
                              bound.counter.step > 0 && !rewrite.jumps.leavesEarly();
  return std::abs(bound.counter.step) == 1 && !ast.isPromotableIntegerType(type) &&
         (isOneType ? bound.op != BO_LE && bound.op != BO_GE : isIntBelowSize && bound.op != BO_NE);
}

} // namespace

bool rebaseLoop(const LoopRewrite &rewrite) {
  const Unit &unit = rewrite.unit;
  Edits &edits = rewrite.edits;
  const Loop &loop = rewrite.loop;
  const auto bound = loop.testsFirst() ? boundOf(unit, loop, loop.condition) : std::nullopt;
  const auto distance = bound ? distanceOf(unit, *bound) : std::nullopt;
  Pins unused;
  const auto length = distance ? pinnedValue(unit, *distance, unused) : std::nullopt;
  if (!length || rewrite.unrolling.isKnownAt(loop.statement, bound->counter.variable) ||
      *length > rewrite.unrolling.limits.trips * std::abs(bound->counter.step) ||
      !canSpell(unit, edits.function, *distance, loop.statement) ||
      (!distance->isExact && !isUpperLimit(rewrite, *bound, *distance)))
    return false;

  const Counter &counter = bound->counter;
  const VarDecl *variable = counter.variable;
  const auto *declaration = dyn_cast_or_null<DeclStmt>(loop.init);
  const bool isOwn = declaration && declaration->isSingleDecl() &&
                     declaration->getSingleDecl() == variable && loop.increment == counter.update &&
                     isInvariant(unit, counter.start, loop.body) &&
                     !findUse(counter.start, variable);
  // An index that subtracts the start from the counter becomes constant too.
  const auto cancelsStart = [&](const Expr *index) {
    const auto affine =
        unit.encloses(loop.body, index) ? affineOf(unit, index, loop.body) : std::nullopt;
    const std::int64_t factor = affine ? affine->factorOf(variable) : 0;
    return factor != 0 &&
           affine->without(variable).add(*affineOf(unit, counter.start), factor).cancels;
  };
  if (!rewrite.unrolling.isStuck(loop.statement) &&
      !(isOwn && llvm::any_of(rewrite.indices, cancelsStart)))
    return false;

  Pins signs;
  const auto pin = [&](const std::string &text, std::int64_t value) {
    signs[text] = value;
    return true;
  };
  for (const Expr *end : {counter.start, bound->limit})
    if (findNode<OpaqueValueExpr>(end, [&](const Expr *option) {
          return findUntypedOption(unit, option) && !pinSigned(unit, option, pin);
        }))
      return false;
  rewrite.goal.rely(unit, loop.statement, signs);

  const std::string step = edits.freshName(variable->getNameAsString() + "_step");
  const std::int64_t stride = std::abs(counter.step);
  const Expression advance =
      stride == 1 ? Expression{step + "++"} : binary({step}, BO_AddAssign, number(stride));
  const Expression within = binary({step}, BO_LT, print(edits, *distance));
  if (!isOwn) {
    const Expression condition =
        joined(within, BO_LAnd, distance->isExact ? Expression{} : rewrite.takeCondition());
    const Text init = rewrite.takeInit();
    const Text header = rewrite.header("int " + step + " = 0", condition,
                                       joined(advance, BO_Comma, rewrite.takeIncrement()));
    const Text code = lines(
        {init.empty() ? init : init + ";", rewrite.style.block(header, edits.takeBody(loop.body))});
    rewrite.replace(declaration ? rewrite.style.block({}, code) : code);
    return true;
  }
  const Text type = elementTypeOf(unit, variable);
  Expression start = edits.take(counter.start);
  if (!unit.ast().hasSameUnqualifiedType(counter.start->IgnoreImpCasts()->getType(),
                                         variable->getType()))
    start = converted(type, start);
  const Text position = "const " + type + " " + refer(variable) + " = " +
                        binary(start, counter.step > 0 ? BO_Add : BO_Sub, {step}).text + ";";
  const Text exit =
      distance->isExact
          ? Text()
          : rewrite.style.under(rewrite.style.header("if", negated(rewrite.takeCondition()).text),
                                "break;");
  bool isRedeclared = false;
  forEachVariable(loop.body, [&](const VarDecl *inner) {
    isRedeclared |= inner->getName() == variable->getName();
  });
  const Text body = isRedeclared ? rewrite.takeScopedBody() : edits.takeBody(loop.body);
  rewrite.replace(rewrite.style.block(rewrite.header("int " + step + " = 0", within, advance),
                                      lines({position, exit, body})));
  return true;
}

} // namespace unspill
