// Loads that are the same for the whole group are made once and shared through __local memory.
//
//                                     __local float4 body_tile[256];
//   for (int p = 0; p < n; p++)       for (each tile of 256) {
//     sum += pull(body[p]);      =>     the group copies the tile; barrier;
//                                       for (int p = tile_start; p < tile_end; p++)
//                                         sum += pull(body_tile[p - tile_start]);
//                                       barrier;
//                                     }
#include "rules/GroupRules.h"

#include "analysis/memory/Kernel.h"
#include "analysis/memory/Variables.h"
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
    return array && isPrivate(array) && !followsCounters(unit, subscript->getIdx(), false);
  });
}

void broadcastUniform(Site &site) {
  if (site.settings.localBytes == 0 && !site.settings.force)
    return;
  const Unit &unit = site.unit;
  const BroadcastPlan plan = planBroadcast(unit, site.function, site.settings);
  if (!plan.next) {
    for (const auto &[load, refusal] : plan.refusals)
      site.refuse(subjectOf(unit, load), refusal);
    return;
  }
  Subject subject = subjectOf(unit, plan.next->slots.front().hoist.load.expr);
  if (const Outcome refusal = checkOnlyLaunched(unit, site.function))
    return site.refuse(subject, *refusal);
  subject.notes.push_back({unit.place(plan.next->anchor),
                           plan.next->rows
                               ? "the group can stream this loop's loads through __local memory"
                               : "the group can load into __local memory once, ahead of this"});
  Transaction transaction = site.begin();
  const Outcome outcome = transaction.step([&](Edits &edits) -> Outcome {
    if (&edits.unit == &unit)
      return shareLoads(edits, *plan.next);
    const BroadcastPlan again = planBroadcast(edits.unit, edits.function, site.settings);
    if (!again.next)
      return Refusal{subject.message.place, "a macro hides the loop"};
    return shareLoads(edits, *again.next);
  });
  site.conclude(transaction, outcome, subject);
}

} // namespace

void broadcastUniformEarly(Site &site) {
  if (site.isEnabled(Name) && isKernel(site.function) &&
      !indexesAnArrayByData(site.unit, site.function))
    broadcastUniform(site);
}

void broadcastUniformLate(Site &site) {
  if (site.isEnabled(Name) && isKernel(site.function) &&
      indexesAnArrayByData(site.unit, site.function))
    broadcastUniform(site);
}

} // namespace unspill
