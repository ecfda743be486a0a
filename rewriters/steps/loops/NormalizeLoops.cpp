#include "steps/loops/NormalizeLoops.h"

#include "analysis/loops/TripLimit.h"
#include "steps/loops/LoopRewrite.h"

using namespace clang;

namespace unspill {
namespace {

/// Each round deals with one level of nesting.
constexpr unsigned MostRounds = 12;

/// Rewrites an index in which run-time values cancel, such as `y - top` after `y = top + k`.
void simplifyIndices(Edits &edits, const Unrolling &unrolling, ArrayRef<const Expr *> indices) {
  const Unit &unit = edits.unit;
  for (const Expr *index : indices) {
    const auto affine = unrolling.isResolvable(index) || !isPure(unit, index)
                            ? std::nullopt
                            : affineOf(unit, index, edits.function.getBody());
    const auto isCounterOrConstant = [&](const auto &term) {
      Pins pins;
      const VarDecl *variable = variableNamedBy(term.second.expr);
      return (variable && !onlyValueOf(unit, variable) && !isa<ParmVarDecl>(variable)) ||
             pinnedValue(unit, term.second.expr, pins);
    };
    if (affine && affine->cancels && llvm::all_of(affine->terms, isCounterOrConstant) &&
        canSpell(unit, edits.function, *affine, index))
      edits.replace(index, print(edits, *affine));
  }
}

void noteNormalized(const LoopRewrite &rewrite) {
  forEach<DeclRefExpr>(rewrite.loop.statement, [&](const DeclRefExpr *use) {
    const VarDecl *variable = variableNamedBy(use);
    if (variable && isPrivate(variable) && variable->getType()->isArrayType() &&
        llvm::any_of(rewrite.counters, [&](const Counter &counter) {
          return rewrite.indexes(counter.variable, accessOf(rewrite.unit, use).target);
        }))
      rewrite.goal.normalized.insert(originOf(rewrite.unit, variable));
  });
}

Outcome normalizeOnce(Edits &edits, ArrayGoal &goal, unsigned blockSize) {
  const Unit &unit = edits.unit;
  const std::vector<const Expr *> indices = goal.indicesIn(unit, edits.function);
  const Unrolling &unrolling = unrollingOf(unit, edits.function, indices, goal.limits);
  if (unrolling.refusal())
    return unrolling.refusal();
  simplifyIndices(edits, unrolling, indices);
  if (!edits.empty())
    return std::nullopt;

  const Stmt *rewritten = nullptr;
  for (const Stmt *statement : unrolling.loops()) {
    const Loop loop(statement);
    if ((rewritten && unit.encloses(rewritten, statement)) ||
        llvm::none_of(indices,
                      [&](const Expr *index) { return unit.encloses(statement, index); }) ||
        // Every normal form has new run-time tests, and a barrier may not come under one.
        synchronizes(unit, statement))
      continue;
    const LoopRewrite rewrite{edits,     unit,     unit.style(),        goal,
                              unrolling, loop,     jumpsOf(unit, loop), countersOf(unit, loop),
                              indices,   blockSize};
    for (const auto normalize : {rebaseLoop, capLoop, rotateRing, predicateSlide, sweepLoop})
      if (normalize(rewrite)) {
        rewritten = statement;
        noteNormalized(rewrite);
        break;
      }
  }
  return std::nullopt;
}

} // namespace

Outcome normalizeLoops(Transaction &transaction, ArrayGoal &goal, unsigned blockSize) {
  for (unsigned round = 0; round < MostRounds; ++round) {
    const Transaction before = transaction;
    if (auto refusal =
            transaction.step([&](Edits &edits) { return normalizeOnce(edits, goal, blockSize); }))
      return refusal;
    if (&transaction.unit() == &before.unit())
      break;
  }
  return std::nullopt;
}

} // namespace unspill
