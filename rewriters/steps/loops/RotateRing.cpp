//   for (int i = 0; i < n; i++)        for (int i = 0; i < n;)
//     ring[i & 7] = in[i];        =>     for (int turn = 0; turn < 8 && i < n; turn++, i++)
//                                          ring[turn & 7] = in[i];
//
// A position that the loop wraps itself, as in `if (++head == 8) head = 0;`, is back at its start
// after each turn, and saying so makes it constant.
#include "analysis/values/Ranges.h"
#include "source/text/Comments.h"
#include "steps/loops/LoopRewrite.h"

using namespace clang;

namespace unspill {
namespace {

struct Ring {
  std::int64_t period = 0;
  Pins pins;
  /// Uses of a counter that matter only modulo the period, with its start and step.
  std::vector<std::tuple<const DeclRefExpr *, std::int64_t, std::int64_t>> uses;
  std::vector<Text> resets;

  bool accepts(std::int64_t other) {
    return period == 0 ? (period = other) != 0 : period % other == 0;
  }
};

bool feedsIndex(const LoopRewrite &rewrite, const Expr *expr) {
  return llvm::any_of(rewrite.indices, [&](const Expr *index) {
    return rewrite.unit.encloses(index, expr) ||
           findNode<DeclRefExpr>(index, [&](const DeclRefExpr *use) {
             const VarDecl *variable = variableNamedBy(use);
             return variable && variable->getInit() &&
                    rewrite.unit.encloses(variable->getInit(), expr);
           });
  });
}

/// `position & (period - 1)` and `position % period`.
void findReducedCounters(const LoopRewrite &rewrite, const Counter &counter, Ring &ring) {
  const Unit &unit = rewrite.unit;
  Pins startPins;
  const auto start = rewrite.unrolling.valueAt(rewrite.loop.statement, counter.variable, startPins);
  if (!start || !counter.updatesLast ||
      unit.ast().isPromotableIntegerType(counter.variable->getType()))
    return;
  const auto bound = boundOf(unit, rewrite.loop, rewrite.loop.condition);
  forEach<BinaryOperator>(rewrite.loop.body, [&](const BinaryOperator *op) {
    Pins pins = startPins;
    const bool isMask = op->getOpcode() == BO_And;
    const auto right =
        isMask || op->getOpcode() == BO_Rem ? pinnedValue(unit, op->getRHS(), pins) : std::nullopt;
    const auto position =
        right && isPure(unit, op->getLHS()) ? affineOf(unit, op->getLHS()) : std::nullopt;
    const std::int64_t factor = position ? position->factorOf(counter.variable) : 0;
    if (factor == 0 || !feedsIndex(rewrite, op))
      return;
    const std::int64_t period = *right + isMask;
    std::int64_t least = position->constant + factor * *start;
    bool hasFixedOffset = true;
    for (const auto &[key, term] : position->without(counter.variable).terms) {
      const auto pinned = pinnedValue(unit, term.expr, pins);
      const Interval range = pinned ? Interval{*pinned, *pinned} : rangeOf(unit, term.expr);
      if (findUse(term.expr, counter.variable))
        return;
      hasFixedOffset &= range.count() == 1;
      least += std::min(range.low * term.factor, range.high * term.factor);
    }
    // Wrapping keeps the low bits. Any other remainder needs a value that stays natural.
    const bool keepsBits =
        llvm::isPowerOf2_64(period) &&
        (isMask || (op->getType()->isUnsignedIntegerType() && !findUntypedOption(unit, op)));
    const bool cannotWrap =
        position->isExact || (bound && bound->counter.variable == counter.variable &&
                              bound->op == BO_LT && counter.step == 1 && factor == 1 &&
                              hasFixedOffset && least == *start && !position->changesWidth);
    if (period < 2 || period > rewrite.unrolling.limits.trips ||
        !(keepsBits || (!isMask && cannotWrap && least >= 0 && factor * counter.step > 0)) ||
        !ring.accepts(period))
      return;
    ring.pins.merge(pins);
    forEach<DeclRefExpr>(op->getLHS(), [&](const DeclRefExpr *use) {
      if (use->getDecl() == counter.variable)
        ring.uses.emplace_back(use, *start, counter.step);
    });
  });
}

/// Whether what the loop does to `variable` depends on nothing but its own value.
bool isSelfContained(const LoopRewrite &rewrite, const VarDecl *variable, Pins &pins) {
  const Unit &unit = rewrite.unit;
  const std::function<bool(const Stmt *)> isClosed = [&](const Stmt *node) {
    if (pinnedValue(unit, cast<Expr>(node), pins))
      return true;
    if (isa<DeclRefExpr>(node))
      return variableNamedBy(cast<Expr>(node)) == variable;
    return isa<ParenExpr, CastExpr, UnaryOperator, BinaryOperator, ConditionalOperator>(node) &&
           llvm::all_of(node->children(), isClosed);
  };
  for (const Expr *write : writesIn(unit, variable, rewrite.loop.statement)) {
    if (rewrite.loop.init && unit.encloses(rewrite.loop.init, write))
      continue;
    if (!isClosed(write) ||
        (rewrite.loop.condition && unit.encloses(rewrite.loop.condition, write)))
      return false;
    for (const Stmt *node = write, *parent; (parent = unit.parent(node)) != rewrite.loop.statement;
         node = parent)
      if (!isUnconditionalIn(unit, node, parent) &&
          (isLoop(parent) || isa<SwitchCase>(parent) || !isClosed(*parent->child_begin())))
        return false;
    if (unit.encloses(rewrite.loop.body, write) &&
        (!rewrite.jumps.continues.empty() || !rewrite.jumps.skips.empty()))
      return false;
  }
  return true;
}

void findWrappedVariables(const LoopRewrite &rewrite, Ring &ring) {
  forEachVariable(rewrite.edits.function.getBody(), [&](const VarDecl *variable) {
    const std::vector<Integer> values =
        rewrite.unrolling.sequenceOf(rewrite.loop.statement, variable);
    if (values.empty() || llvm::is_contained(values, std::nullopt) ||
        !rewrite.indexes(variable, rewrite.loop.body))
      return;
    Pins pins;
    const auto again = std::find(values.begin() + 1, values.end(), values[0]);
    const auto start = rewrite.unrolling.valueAt(rewrite.loop.statement, variable, pins);
    if (again == values.end() || !start || !isSelfContained(rewrite, variable, pins) ||
        !ring.accepts(again - values.begin()))
      return;
    ring.pins.merge(pins);
    ring.resets.push_back(refer(variable) + " = " + number(*start).text + ";");
  });
}

} // namespace

bool rotateRing(const LoopRewrite &rewrite) {
  const Loop &loop = rewrite.loop;
  const Unit &unit = rewrite.unit;
  Edits &edits = rewrite.edits;
  const Style &style = rewrite.style;
  if (!rewrite.unrolling.isStuck(loop.statement) || !loop.testsFirst() ||
      !isPure(unit, loop.condition))
    return false;
  Ring ring;
  findWrappedVariables(rewrite, ring);
  for (const Counter &counter : rewrite.counters)
    findReducedCounters(rewrite, counter, ring);
  if (ring.period < 2)
    return false;
  rewrite.goal.rely(unit, loop.statement, ring.pins);

  const std::string turn = edits.freshName("turn");
  for (const auto &[use, start, step] : ring.uses) {
    Expression position = step == 1 ? Expression{turn} : binary({turn}, BO_Mul, number(step));
    position = start == 0 ? position : binary(number(start), BO_Add, position);
    edits.replace(use, nameOf(unit, use->getType()) == "int"
                           ? position
                           : converted(nameOf(unit, use->getType()), position));
  }
  const std::string done = rewrite.jumps.breaks.empty() ? "" : edits.freshName("ring_done");
  for (const Stmt *exit : rewrite.jumps.breaks)
    if (const auto range = edits.locate(exit->getSourceRange()))
      edits.replace(*range, "goto " + done);

  // Whole turns need no test of their own; one more copy of the body does what is left.
  const auto bound = boundOf(unit, loop, loop.condition);
  const bool peels = bound && bound->op == BO_LT && bound->counter.step == 1 &&
                     bound->counter.start && rangeOf(unit, bound->counter.start).low >= 0 &&
                     rewrite.isBodySmall() &&
                     !unit.ast().isPromotableIntegerType(bound->counter.variable->getType());
  const Expression left =
      peels ? binary(edits.copy(bound->limit), BO_Sub, {refer(bound->counter.variable)})
            : Expression{};
  const Text init = rewrite.takeInit();
  const Expression condition = rewrite.takeCondition();
  const Expression increment = joined({turn + "++"}, BO_Comma, rewrite.takeIncrement());
  const Text body = edits.takeBody(loop.body);
  const auto turns = [&](std::int64_t count, const Expression &test, const Text &code) {
    const Expression within = joined(binary({turn}, BO_LT, number(count)), BO_LAnd, test);
    return lines({lines(ring.resets),
                  style.block(rewrite.header("int " + turn + " = 0", within, increment), code)});
  };
  Text code;
  if (peels) {
    const Expression isWhole = binary(condition, BO_LAnd, binary(left, BO_GE, number(ring.period)));
    code = lines({init.empty() ? init : init + ";",
                  style.block(style.header("while", isWhole.text), turns(ring.period, {}, body)),
                  turns(ring.period - 1, condition,
                        withoutComments(body, unit.ast().getLangOpts()).duplicate())});
    if (isa_and_nonnull<DeclStmt>(loop.init))
      code = style.block({}, code);
  } else {
    code = style.block(rewrite.header(init, condition, {}), turns(ring.period, condition, body));
  }
  rewrite.replace(lines({code, done.empty() ? "" : done + ":;"}));
  return true;
}

} // namespace unspill
