#include "steps/group/ShareLoads.h"

#include "analysis/memory/Effects.h"
#include "analysis/values/Ranges.h"
#include "source/text/Style.h"
#include "source/text/Suppression.h"
#include "steps/emit/Declarators.h"
#include "steps/group/GroupCode.h"
#include "steps/group/KeepIdleItems.h"

using namespace clang;

namespace unspill {
namespace {

SmallVector<const CountedLoop *> indexingLoops(const Slot &slot) {
  SmallVector<const CountedLoop *> loops;
  for (const Hoist::Level &level : slot.hoist.levels)
    if (level.indexes)
      loops.push_back(&level.loop);
  return loops;
}

/// Whether one loop can fill both.
bool haveSameShape(const Slot &left, const Slot &right) {
  return left.isTiled == right.isTiled && left.wideLoop == right.wideLoop &&
         llvm::equal(left.hoist.levels, right.hoist.levels, [](const auto &a, const auto &b) {
           return a.loop.statement == b.loop.statement && a.indexes == b.indexes;
         });
}

class Sharer {
public:
  Sharer(Edits &edits, const Broadcast &broadcast)
      : edits(edits), unit(edits.unit), style(unit.style()), broadcast(broadcast),
        ids(edits, broadcast.anchor), barrier(languageOf(unit).barrier(broadcast.fencesGlobal)),
        element{edits.freshName("k")}, start{edits.freshName("tile_start")},
        end{edits.freshName("tile_end")} {}

  Outcome run();

private:
  Expression copyOperand(const Expr *expr);
  Expression firstValueOf(const CountedLoop &loop);
  Expression originOf(const Slot &slot, const CountedLoop &loop);
  Expression widthOf(const Slot &slot, const CountedLoop &loop);
  Expression entryTestOf(const CountedLoop &loop);
  Expression indexOf(const Slot &slot);
  Text definitionOf(const VarDecl *variable);
  Text copyLoop(const Slot &model);
  Text copies(bool tiled);
  Text tiles(const Slot &model, const Text &inner);
  Expression testOf(const Slot &tiled);
  Text declare(const Slot &slot);
  Text onlyIfActive(const Text &code) const;

  Edits &edits;
  const Unit &unit;
  const Style &style;
  const Broadcast &broadcast;
  GroupIds ids;
  Text barrier;
  Expression element, start, end;
  std::string active;
  llvm::DenseMap<const Slot *, std::string> names;
};

Expression Sharer::copyOperand(const Expr *expr) {
  Expression text = edits.copy(expr);
  // Another build may define a macro as `a + b`.
  if (!unit.isWritten(expr->IgnoreImpCasts()->getBeginLoc()) && !fixedValue(unit, expr))
    text.precedence = Precedence::Comma;
  return text;
}

Expression Sharer::firstValueOf(const CountedLoop &loop) {
  const Interval range = rangeOf(unit, loop.start);
  const bool keepsValue = (range.low >= 0 && range.count() == 1 &&
                           rangeOf(unit, loop.start->IgnoreImpCasts()).high == range.high &&
                           loop.start->IgnoreImpCasts()->getType()->isSignedIntegerType()) ||
                          unit.ast().hasSameUnqualifiedType(loop.start->IgnoreImpCasts()->getType(),
                                                            loop.counter->getType());
  const Expression first = copyOperand(loop.start);
  return keepsValue ? first : converted(spell(unit, loop.counter->getType()), first);
}

Expression Sharer::originOf(const Slot &slot, const CountedLoop &loop) {
  return slot.isTiled && &loop == &slot.hoist.levels.front().loop ? start : firstValueOf(loop);
}

Expression Sharer::widthOf(const Slot &slot, const CountedLoop &loop) {
  if (slot.isTiled && &loop == &slot.hoist.levels.front().loop)
    return over(plus(minus(end, start), number(loop.step - 1)), number(loop.step));
  if (loop.statement != slot.wideLoop)
    return number(*loop.maxTrips);
  return plus(minus(copyOperand(loop.limit), firstValueOf(loop)), number(loop.isInclusive));
}

Expression Sharer::entryTestOf(const CountedLoop &loop) {
  Expression limit = copyOperand(loop.limit);
  if (loop.limit->getType()->isUnsignedIntegerType() &&
      loop.limit->IgnoreImpCasts()->getType()->isSignedIntegerType() &&
      rangeOf(unit, loop.limit->IgnoreImpCasts()).low < 0)
    limit = converted(spell(unit, loop.counter->getType()), limit);
  return binary(limit, loop.isInclusive ? BO_GE : BO_GT, firstValueOf(loop));
}

Expression Sharer::indexOf(const Slot &slot) {
  Expression index;
  for (const CountedLoop *loop : indexingLoops(slot)) {
    const Expression own =
        over(minus({refer(loop->counter)}, originOf(slot, *loop)), number(loop->step));
    index = index.text.empty() ? own : plus(times(index, widthOf(slot, *loop)), own);
  }
  return index;
}

Text Sharer::definitionOf(const VarDecl *variable) {
  const auto declaration = takeApart(edits, unit.declaration(variable));
  if (!declaration)
    return {};
  return edits.copy(declaration->specifiers) + " " + edits.copy(declaration->of(variable).range) +
         ";";
}

/// Fills the slots that have the shape of `model`: element k stands for one value of each counter.
Text Sharer::copyLoop(const Slot &model) {
  const auto loops = indexingLoops(model);
  std::vector<Text> body;
  std::vector<const VarDecl *> defined;
  for (const Slot &slot : broadcast.slots)
    if (haveSameShape(slot, model))
      for (const VarDecl *variable : slot.hoist.definitions)
        if (!llvm::is_contained(defined, variable)) {
          defined.push_back(variable);
          body.push_back(definitionOf(variable));
        }
  for (const Slot &slot : broadcast.slots)
    if (haveSameShape(slot, model))
      body.push_back(names[&slot] + (loops.empty() ? Text() : "[" + element.text + "]") + " = " +
                     edits.copy(slot.hoist.load.expr).text + ";");

  Expression runs, exists;
  for (const Hoist::Level &level : model.hoist.levels)
    // Counting on from a start that is past the limit could wrap round.
    if (!level.loop.trips && (!level.indexes || (rangeOf(unit, level.loop.start).count() > 1 &&
                                                 !(model.isTiled && &level.loop == loops.front()))))
      runs = joined(runs, BO_LAnd, entryTestOf(level.loop));
  if (loops.empty()) {
    runs = joined(runs, BO_LAnd, binary(ids.id(), BO_EQ, number(0)));
    return style.branch(runs.text, lines(body));
  }

  std::vector<Text> counters;
  Expression stride = number(1);
  std::int64_t fixedStride = 1;
  for (const CountedLoop *loop : llvm::reverse(loops)) {
    const bool isExact = loop->trips || loop->statement == model.wideLoop ||
                         (model.isTiled && loop == loops.front());
    const Expression width = widthOf(model, *loop);
    Expression position = over(element, stride);
    if (loop != loops.front())
      position = binary(position, BO_Rem, width);
    counters.insert(
        counters.begin(),
        "const " + spell(unit, loop->counter->getType()) + " " + refer(loop->counter) + " = " +
            plus(originOf(model, *loop), times(position, number(loop->step))).text + ";");
    if (!isExact)
      exists = joined(exists, BO_LAnd, edits.copy(loop->statement->getCond()));
    const bool isFixed =
        !(loop->statement == model.wideLoop || (model.isTiled && loop == loops.front()));
    stride = isFixed ? number(fixedStride *= *loop->maxTrips) : times(width, stride);
  }
  counters.push_back(exists.text.empty() ? lines(body) : style.branch(exists.text, lines(body)));
  const Text loop = ids.loop(style, element.text, stride, lines(counters));
  return runs.text.empty() ? loop : style.branch(runs.text, loop);
}

Text Sharer::copies(bool tiled) {
  std::vector<Text> code;
  for (const Slot &slot : broadcast.slots) {
    const auto isAlike = [&](const Slot &other) { return haveSameShape(other, slot); };
    if (slot.isTiled == tiled && &*llvm::find_if(broadcast.slots, isAlike) == &slot)
      code.push_back(copyLoop(slot));
  }
  return lines(code);
}

/// The loop over the tiles, around `inner`. No sum in it can overflow unless the original's did.
Text Sharer::tiles(const Slot &model, const Text &inner) {
  const CountedLoop &loop = model.hoist.levels.front().loop;
  const Expression limit = copyOperand(loop.limit);
  const Expression span =
      model.wideLoop
          ? times(over(number(broadcast.rows), widthOf(model, *indexingLoops(model).back())),
                  number(loop.step))
          : number(broadcast.rows * loop.step);
  const QualType compared = loop.limit->getType();
  const bool mayOverflow = compared->isSignedIntegerType() && rangeOf(unit, loop.start).low < 0;
  const Expression left =
      minus(mayOverflow
                ? converted(nameOf(unit, unit.ast().getCorrespondingUnsignedType(compared)), limit)
                : limit,
            start);
  const Expression next = conditional(binary(left, loop.isInclusive ? BO_GE : BO_GT, span),
                                      plus(start, span), plus(limit, number(loop.isInclusive)));
  const Text header = spell(unit, loop.counter->getType()) + " " + start.text + " = " +
                      edits.copy(loop.start).argument() + ", " + end.text + "; " +
                      binary(start, loop.isInclusive ? BO_LE : BO_LT, limit).text + "; " +
                      start.text + " = " + end.text;
  return style.block(style.header("for", header), lines({end.text + " = " + next.text + ";",
                                                         copies(true), barrier, inner, barrier}));
}

/// When the tiles hold a row and are worth their barriers; empty if they always are.
Expression Sharer::testOf(const Slot &tiled) {
  Expression test;
  Expression fewest = number(llvm::divideCeilSigned(broadcast.minLoads, tiled.elements));
  if (tiled.wideLoop) {
    const CountedLoop &wide = *indexingLoops(tiled).back();
    test = joined(entryTestOf(wide), BO_LAnd,
                  binary(widthOf(tiled, wide), BO_LE, number(broadcast.rows)));
    fewest = over(fewest, widthOf(tiled, wide));
  }
  const CountedLoop &loop = tiled.hoist.levels.front().loop;
  if (broadcast.minLoads == 0 || loop.trips || numberIn(fewest) == 1)
    return test;
  return joined(test, BO_LAnd,
                binary(minus(copyOperand(loop.limit), firstValueOf(loop)), BO_GE,
                       times(fewest, number(loop.step))));
}

Text Sharer::declare(const Slot &slot) {
  const Load &load = slot.hoist.load;
  const VarDecl *pointer = variableNamedBy(load.pointer);
  std::string wanted = pointer ? pointer->getNameAsString() : "uniform";
  if (const auto *member = dyn_cast<MemberExpr>(load.expr))
    wanted += "_" + member->getMemberDecl()->getNameAsString();
  const std::string &name = names[&slot] =
      edits.freshName(wanted + (slot.isTiled ? "_tile" : "_shared"));
  if (indexingLoops(slot).empty())
    return localDeclaration(unit, spell(unit, load.expr->getType()), name);
  // Alignment lets the compiler read the neighbours in an unrolled loop at once.
  const bool isNarrow =
      unit.ast().getTypeAlignInChars(load.expr->getType()).getQuantity() < WideBytes;
  const std::int64_t length = slot.elements * (slot.isTiled ? broadcast.rows : 1);
  return localDeclaration(unit, spell(unit, load.expr->getType()),
                          name + "[" + std::to_string(length) + "]", isNarrow ? WideBytes : 0);
}

Text Sharer::onlyIfActive(const Text &code) const {
  return broadcast.idle ? style.branch(active, code) : code;
}

Outcome Sharer::run() {
  SmallVector<Text, 4> declarations;
  for (const Slot &slot : broadcast.slots)
    declarations.push_back(declare(slot));
  for (const Slot &slot : broadcast.slots) {
    const Text index = indexOf(slot).text;
    for (const Expr *use : slot.uses)
      edits.replace(use, {names[&slot] + (index.empty() ? Text() : "[" + index + "]")});
  }
  if (broadcast.idle)
    active = edits.freshName("active");

  const bool isAheadOfLoop = !broadcast.slots.front().hoist.levels.empty();
  // Others may still be reading what an earlier round loaded. The tiles end in a barrier anyway.
  bool repeats = findNode<LabelStmt>(edits.function.getBody());
  for (const Stmt *outer = unit.parent(broadcast.anchor); outer; outer = unit.parent(outer))
    repeats |= isLoop(outer);
  Text code = copies(false);
  if (!code.empty())
    code = lines(
        {repeats && !isAheadOfLoop ? barrier : Text(), code, broadcast.rows ? Text() : barrier});

  const auto tiled = llvm::find_if(broadcast.slots, std::mem_fn(&Slot::isTiled));
  if (tiled != broadcast.slots.end()) {
    const CountedLoop &loop = tiled->hoist.levels.front().loop;
    edits.replace(loop.start, start);
    edits.replace(loop.statement->getCond(), binary({refer(loop.counter)}, BO_LT, end));
    const Text inner =
        lines({broadcast.unroll > 1 ? "#pragma unroll " + std::to_string(broadcast.unroll) : "",
               edits.takeStatement(broadcast.anchor)});
    code = lines({code, tiles(*tiled, onlyIfActive(inner))});
  } else {
    // PoCL miscompiles a branch with barriers that ends in a divergent one, so close it with one.
    const bool isNested =
        broadcast.idle || unit.parent(broadcast.anchor) != edits.function.getBody();
    code = lines({code, onlyIfActive(edits.takeStatement(broadcast.anchor)),
                  isAheadOfLoop && (repeats || isNested) ? barrier : Text()});
  }

  if (broadcast.idle) {
    const std::string any = edits.freshName("any_active");
    declarations.push_back(localDeclaration(unit, "int", any));
    code = ifAnyActive(unit, {active, any, ids.id(), barrier}, code);
  }
  if (const Text test = tiled == broadcast.slots.end() ? Text() : testOf(*tiled).text;
      !test.empty())
    code =
        style.branch(test, code, suppressed(onlyIfActive(edits.copyStatement(broadcast.anchor))));
  if (broadcast.idle)
    keepIdleItems(edits, *broadcast.idle, broadcast.anchor, active, code);
  else
    edits.replaceStatement(broadcast.anchor, code);
  return insertAtTop(edits, lines({lines(declarations), ids.declarations()}));
}

} // namespace

Outcome shareLoads(Edits &edits, const Broadcast &broadcast) {
  return Sharer(edits, broadcast).run();
}

} // namespace unspill
