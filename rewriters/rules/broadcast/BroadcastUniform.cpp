// Loads that are the same for the whole group are made once and shared through __local memory.
//
//                                     __local float4 body_tile[256];
//   for (int p = 0; p < n; p++)       for (each tile of 256) {
//     sum += pull(body[p]);      =>     the group copies the tile; barrier;
//                                       for (int p = tile_start; p < tile_end; p++)
//                                         sum += pull(body_tile[p - tile_start]);
//                                       barrier;
//                                     }
#include "rules/Rule.h"

#include "analysis/loops/CountedLoop.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/Uses.h"
#include "steps/group/ShareLoads.h"

using namespace clang;

namespace unspill {
namespace {

constexpr const char *Name = "broadcast-uniform";

Subject subjectOf(const Unit &unit, const Expr *load) {
  return {Name,
          {unit.place(load), "every work-item of a group loads the same " + unit.quote(load)}};
}

bool indexesAnArrayByData(const Unit &unit, const FunctionDecl &kernel) {
  return findNode<ArraySubscriptExpr>(kernel.getBody(), [&](const ArraySubscriptExpr *subscript) {
    const VarDecl *array = variableHolding(subscript);
    return array && isPrivate(array) && !isMadeOfCounters(unit, subscript->getIdx());
  });
}

Outcome shareNext(Edits &edits, const Settings &settings) {
  if (auto refusal = checkOnlyLaunched(edits.unit, edits.function))
    return refusal;
  const BroadcastPlan plan = planBroadcast(edits.unit, edits.function, settings);
  if (plan.next)
    return shareLoads(edits, *plan.next);
  // A build that lacks the loop has nothing to share.
  return plan.refusals.empty() ? Outcome() : plan.refusals.front().second;
}

} // namespace

std::vector<Proposal> broadcastUniform(const Site &site) {
  if (!site.isEnabled(Name) || !isKernel(site.function) ||
      (site.settings.localBytes == 0 && !site.settings.force))
    return {};
  const Unit &unit = site.unit;
  const BroadcastPlan plan = planBroadcast(unit, site.function, site.settings);
  if (!plan.next) {
    std::vector<Proposal> refused;
    refused.reserve(plan.refusals.size());
    for (const auto &[load, refusal] : plan.refusals)
      refused.push_back({.subject = subjectOf(unit, load), .obstacle = refusal});
    return refused;
  }

  // A tile shrinks to the memory that the other rules leave, so it claims none.
  Proposal proposal{
      .subject = subjectOf(unit, plan.next->slots.front().hoist.load.expr),
      .rewrite = byRecipe([&site](Transaction &transaction) {
        return transaction.step([&](Edits &edits) { return shareNext(edits, site.settings); });
      }),
      .phase = indexesAnArrayByData(unit, site.function) ? Phase::LateBroadcast : Phase::Broadcast,
      .obstacle = checkOnlyLaunched(unit, site.function)};
  if (!proposal.obstacle)
    proposal.subject.notes.push_back(
        {unit.place(plan.next->anchor),
         plan.next->rows ? "the group can stream this loop's loads through __local memory"
                         : "the group can load into __local memory once, ahead of this"});
  return {proposal};
}

} // namespace unspill
