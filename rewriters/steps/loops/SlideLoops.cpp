// Loops that move a position until the data stops them, as insertion sort does. Where they stop is
// known only at run time, so the statements that use that position move into the loop.
//
//   while (j >= 0 && w[j] > v) {         bool sliding = true;
//     w[j + 1] = w[j];                   for (; j >= 0; j--)
//     j--;                         =>      if (sliding) {
//   }                                        if (w[j] > v) w[j + 1] = w[j];
//   w[j + 1] = v;                            else { w[j + 1] = v; sliding = false; }
//                                          }
//                                        if (sliding) w[j + 1] = v;
#include "analysis/loops/Liveness.h"
#include "analysis/loops/TripLimit.h"
#include "source/text/Comments.h"
#include "steps/loops/LoopRewrite.h"

using namespace clang;

namespace unspill {
namespace {

using Statements = SmallVector<const Stmt *, 4>;

/// The expression statements after the loop, up to the last that uses the counter as an index.
Statements tailOf(const LoopRewrite &rewrite, const Counter &counter) {
  constexpr unsigned Longest = 6;
  const Unit &unit = rewrite.unit;
  Statements tail;
  size_t wanted = 0;
  // The tail will run before the loop's bounds are tested for the last time.
  const auto movesBound = [&](const Stmt *statement) {
    return findNode<DeclRefExpr>(rewrite.loop.condition, [&](const DeclRefExpr *name) {
      const VarDecl *variable = variableNamedBy(name);
      return variable && variable->getType()->isIntegerType() &&
             !writesIn(unit, variable, statement).empty();
    });
  };
  for (const Stmt *next = statementAfter(unit, rewrite.loop.statement);
       isa_and_nonnull<Expr>(next) && tail.size() < Longest && !synchronizes(unit, next) &&
       writesIn(unit, counter.variable, next).empty() && !movesBound(next);
       next = statementAfter(unit, next)) {
    tail.push_back(next);
    if (findUse(next, counter.variable))
      wanted = tail.size();
  }
  tail.resize(wanted);
  const bool indexes = llvm::any_of(
      tail, [&](const Stmt *statement) { return rewrite.indexes(counter.variable, statement); });
  return indexes && !isa_and_nonnull<DeclStmt>(rewrite.loop.init) ? tail : Statements();
}

Text takeAll(Edits &edits, ArrayRef<const Stmt *> statements) {
  std::vector<Text> parts;
  for (const Stmt *statement : statements)
    parts.push_back(edits.cutStatement(statement));
  return lines(parts);
}

/// Takes the body without the statements in `dropped`.
Text takeWithout(const LoopRewrite &rewrite, const Stmt *body, ArrayRef<const Stmt *> dropped) {
  if (llvm::is_contained(dropped, body))
    return {};
  for (const Stmt *statement : dropped)
    if (statement && rewrite.unit.encloses(body, statement))
      rewrite.edits.removeStatement(statement);
  return rewrite.edits.takeBody(body);
}

bool isBreak(const Stmt *statement) {
  const auto *block = dyn_cast_or_null<CompoundStmt>(statement);
  return isa_and_nonnull<BreakStmt>(block && block->size() == 1 ? block->body_front() : statement);
}

/// Whether the test reads only elements that exist, even after it has once been false. Its first
/// evaluation is certain, and `limit` keeps the later ones from leaving the array at the far end.
bool canAlwaysTest(const LoopRewrite &rewrite, const Counter &counter, const Expr *test,
                   ArrayRef<const Expr *> limits) {
  const Unit &unit = rewrite.unit;
  const auto bound = limits.size() == 1 ? boundOf(unit, rewrite.loop, limits[0]) : std::nullopt;
  auto last = bound && bound->op != BO_NE && bound->counter.variable == counter.variable
                  ? affineOf(unit, bound->limit)
                  : std::nullopt;
  const auto *compare = dyn_cast<BinaryOperator>(test->IgnoreParenImpCasts());
  if (!last || !compare || !compare->isComparisonOp() || !compare->getType()->isScalarType() ||
      (!bound->type->isSignedIntegerType() && bound->op != BO_GT && bound->op != BO_LT))
    return false;
  last->constant += (bound->op == BO_GT) - (bound->op == BO_LT);
  return llvm::all_of(compare->children(), [&](const Stmt *child) {
    const Expr *side = cast<Expr>(child)->IgnoreParenImpCasts();
    const VarDecl *holder = variableHolding(side);
    if (!holder || !isPrivate(holder))
      return isa<IntegerLiteral, FloatingLiteral>(side);
    unsigned subscripts = 0;
    forEach<ArraySubscriptExpr>(side, [&](const Stmt *) { ++subscripts; });
    if (!findUse(side, counter.variable))
      return subscripts == 0;
    Pins pins;
    const auto span = subscripts == 1 ? TripLimits(unit, rewrite.edits.function, rewrite.unrolling,
                                                   rewrite.loop, counter, pins)
                                            .spanIn(side)
                                      : std::nullopt;
    const Affine room = !span              ? Affine{-1}
                        : counter.step > 0 ? span->high - *last
                                           : *last - span->low;
    const auto index =
        span ? affineOf(unit, findNode<ArraySubscriptExpr>(side)->getIdx()) : std::nullopt;
    return index && index->terms.size() == 1 && pins.empty() && room.terms.empty() &&
           room.constant >= 0;
  });
}

bool isCandidate(const LoopRewrite &rewrite, const Counter &counter) {
  const Loop &loop = rewrite.loop;
  return counter.updatesLast && loop.testsFirst() &&
         (!loop.increment || loop.increment == counter.update) &&
         isPure(rewrite.unit, loop.condition) && rewrite.jumps.continues.empty() &&
         !findNode<LabelStmt>(loop.body) && rewrite.indexes(counter.variable, loop.statement) &&
         !rewrite.unit.ast().isPromotableIntegerType(counter.variable->getType());
}

bool predicate(const LoopRewrite &rewrite, const Counter &counter) {
  const Unit &unit = rewrite.unit;
  const Loop &loop = rewrite.loop;
  Edits &edits = rewrite.edits;
  const Style &style = rewrite.style;
  SmallVector<const Expr *> limits;
  SmallVector<const Expr *> tests;
  for (const Expr *operand : operandsOf(loop.condition, BO_LAnd))
    (rewrite.unrolling.isKnownAt(loop.statement, operand, counter.variable) ? limits : tests)
        .push_back(operand);

  // `if (stop) break;` first in the body, or `if (go) ... else break;` as all of it, is a test too.
  const auto *block = dyn_cast<CompoundStmt>(loop.body);
  const auto *first =
      dyn_cast<IfStmt>(block && !block->body_empty() ? block->body_front() : loop.body);
  const bool stops =
      first && !first->getElse() && isBreak(first->getThen()) && isPure(unit, first->getCond());
  const bool goes = first && isBreak(first->getElse()) && isPure(unit, first->getCond()) &&
                    (!block || block->size() == 1U + !loop.increment);
  if (stops || goes)
    tests.push_back(first->getCond());
  const auto readsArray = [&](const Expr *test) { return rewrite.indexes(counter.variable, test); };
  // With the data out of its condition, the loop must still end, in every build.
  const auto ends = [&](const Expr *limit) {
    const auto bound = boundOf(unit, loop, limit);
    if (!bound || bound->counter.variable != counter.variable)
      return false;
    return bound->op == BO_NE ? counter.step == -1 && fixedValue(unit, bound->limit) == 0
                              : (counter.step > 0) == (bound->op == BO_LT || bound->op == BO_LE);
  };
  if (llvm::none_of(limits, ends) || llvm::none_of(tests, readsArray) ||
      rewrite.jumps.breaks.size() != (stops || goes ? 1U : 0U))
    return false;
  const Statements tail = tailOf(rewrite, counter);
  const bool isFree = tail.empty() && tests.size() == 1 && rewrite.isBodySmall() &&
                      canAlwaysTest(rewrite, counter, tests[0], limits);
  if ((tail.empty() && !isFree) || !isDeadAfter(unit, counter.variable, loop.statement, tail))
    return false;

  Expression limit;
  for (const Expr *operand : limits)
    limit = joined(limit, BO_LAnd, edits.take(operand));
  Expression test;
  for (const Expr *operand : tests)
    test = joined(test, BO_LAnd,
                  stops && operand == tests.back() ? negated(edits.take(operand))
                                                   : edits.take(operand));
  const std::string sliding = edits.freshName("sliding");
  const Text header = rewrite.header(rewrite.takeInit(), limit, edits.copy(counter.update));
  const Text body =
      goes ? edits.takeBody(first->getThen())
           : takeWithout(rewrite, loop.body, {stops ? first : nullptr, counter.update});
  const Text after = takeAll(edits, tail);
  // Without a branch on the test, a compiler makes selects of the whole iteration.
  const Text iteration =
      isFree ? lines({sliding + " &= " + test.argument() + ";", style.branch(sliding, body)})
             : style.branch(sliding,
                            style.branch(test.text, body,
                                         lines({withoutComments(after, unit.ast().getLangOpts()),
                                                sliding + " = false;"})));
  rewrite.replace(lines({"bool " + sliding + " = true;", style.block(header, iteration),
                         after.empty() ? after : style.branch(sliding, after)}));
  return true;
}

/// The smallest span that holds both, if their ends can be compared.
std::optional<Span> hull(const Span &left, const Span &right) {
  const Affine low = left.low - right.low;
  const Affine high = left.high - right.high;
  if (!low.terms.empty() || !high.terms.empty())
    return std::nullopt;
  return Span{low.constant < 0 ? left.low : right.low, high.constant > 0 ? left.high : right.high};
}

//   for (i = first; i < n; i++)        i = first;
//     x += w[i];                  =>   for (int at = 0; at < 8; at++)
//                                        if (i == at && at < n) { x += w[at]; i = at + 1; }
bool sweep(const LoopRewrite &rewrite, const Counter &counter) {
  const Unit &unit = rewrite.unit;
  const Loop &loop = rewrite.loop;
  Edits &edits = rewrite.edits;
  const Style &style = rewrite.style;
  const VarDecl *variable = counter.variable;
  const auto becomesConstant = [&](const Expr *index) {
    return unit.encloses(loop.statement, index) && findUse(index, variable) &&
           rewrite.unrolling.isKnownAt(loop.statement, index, variable);
  };
  Pins pins;
  TripLimits limits(unit, edits.function, rewrite.unrolling, loop, counter, pins);
  auto span = std::abs(counter.step) == 1 && llvm::any_of(rewrite.indices, becomesConstant)
                  ? limits.spanIn(loop.body)
                  : std::nullopt;
  Pins unused;
  const auto length = span ? pinnedValue(unit, span->high - span->low, unused) : std::nullopt;
  if (!length || *length >= rewrite.unrolling.limits.trips)
    return false;
  Statements tail =
      rewrite.jumps.breaks.empty() && loop.condition ? tailOf(rewrite, counter) : Statements();
  const auto end = tail.empty() ? std::nullopt : limits.spanIn(tail.front());
  if (const auto both = end ? hull(*span, *end) : std::nullopt)
    span = both;
  else
    tail.clear();
  rewrite.goal.rely(unit, loop.statement, pins);

  const std::string at = edits.freshName(variable->getNameAsString() + "_at");
  const Expression position = nameOf(unit, variable->getType()) == "int"
                                  ? Expression{at}
                                  : converted(nameOf(unit, variable->getType()), {at});
  for (const DeclRefExpr *use : unit.uses(variable)) {
    const auto holds = [&](const Stmt *region) { return region && unit.encloses(region, use); };
    if (!holds(counter.update) &&
        (holds(loop.condition) || holds(loop.body) || llvm::any_of(tail, holds)))
      edits.replace(use, position);
  }
  const bool rises = counter.step > 0;
  const Text header = rewrite.header(
      "int " + at + " = " + print(edits, rises ? span->low : span->high).argument(),
      binary({at}, rises ? BO_LT : BO_GE, print(edits, rises ? span->high + Affine{1} : span->low)),
      {at + (rises ? "++" : "--")});
  const Text init = rewrite.takeInit();
  const Expression condition = rewrite.takeCondition();
  const Expression isHere = binary({refer(variable)}, BO_EQ, position);
  Text body = takeWithout(rewrite, loop.body, {counter.update});
  if (findNode<DeclStmt>(loop.body))
    body = style.block({}, body);
  body = lines({body, refer(variable) + " = " + at + (rises ? " + 1;" : " - 1;")});
  const Text after = takeAll(edits, tail);
  const Text iteration = after.empty()
                             ? style.branch(joined(isHere, BO_LAnd, condition).text, body)
                             : style.branch(isHere.text, style.branch(condition.text, body, after));
  const Text code = lines({init.empty() ? init : init + ";", style.block(header, iteration)});
  rewrite.replace(isa_and_nonnull<DeclStmt>(loop.init) ? style.block({}, code) : code);
  return true;
}

} // namespace

bool predicateSlide(const LoopRewrite &rewrite) {
  return rewrite.unrolling.isUnrolled(rewrite.loop.statement) &&
         llvm::any_of(rewrite.counters, [&](const Counter &counter) {
           return isCandidate(rewrite, counter) &&
                  rewrite.unrolling.isKnownAt(rewrite.loop.statement, counter.variable) &&
                  predicate(rewrite, counter);
         });
}

bool sweepLoop(const LoopRewrite &rewrite) {
  return llvm::any_of(rewrite.counters, [&](const Counter &counter) {
    return isCandidate(rewrite, counter) &&
           !rewrite.unrolling.isKnownAt(rewrite.loop.statement, counter.variable) &&
           sweep(rewrite, counter);
  });
}

} // namespace unspill
