#include "analysis/cost/Placement.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <cmath>

namespace unspill {
namespace {

/// Fewer resident work-items hide less latency.
double slowdownAt(double residentItems, const Settings &settings) {
  return std::max(1.0, std::sqrt(settings.saturatingWorkItems / std::max(1.0, residentItems)));
}

/// Scratch memory is slow by its bandwidth, so its traffic and the arithmetic hide behind each
/// other.
double costInScratch(const ArrayCosts &costs, const Settings &settings) {
  return std::hypot(costs.work,
                    costs.wordsMoved * settings.scratchCost + costs.scatter * settings.scatterCost);
}

/// The same if neighbours agree on what they read, and the cache serves every read of a small
/// array.
double leastCostInScratch(const ArrayCosts &costs, const Settings &settings) {
  const double scatter = costs.scatterWritten * settings.scatterCost;
  if (costs.bytes > settings.cachedArrayBytes)
    return std::hypot(costs.work, costs.wordsMoved * settings.scratchCost + 2 * scatter);
  // The costs of scratch memory are the means of a read and a write.
  return std::hypot(costs.work + (costs.wordsMoved - costs.wordsWritten) * settings.localCost,
                    costs.wordsWritten * (2 * settings.scratchCost - settings.localCost) +
                        2 * scatter);
}

} // namespace

bool mayGain(const ArrayCosts &costs, const Settings &settings) {
  return !costs.isInScratch || settings.home != Home::Auto ||
         costInScratch(costs, settings) >= costs.work * settings.minimumGain;
}

llvm::SmallVector<Placement, 2> place(const ArrayCosts &costs, const Settings &settings,
                                      llvm::function_ref<bool(Home)> isOpen) {
  const double inScratch = costInScratch(costs, settings);
  const double inRegisters =
      (costs.workInRegisters + costs.wordsSelected * settings.selectCost) *
      slowdownAt(settings.registerFileWords / double(costs.words + settings.registerOverhead),
                 settings);
  const double inLocal =
      (costs.work + costs.wordsMoved * settings.localCost +
       costs.packedAccesses * settings.packingCost) *
      slowdownAt(settings.computeUnitLocalBytes / std::max(1.0, costs.localBytesPerItem), settings);

  llvm::SmallVector<Placement, 2> homes;
  for (const auto &[home, cost] :
       {std::pair(Home::Registers, inRegisters), std::pair(Home::Local, inLocal)}) {
    const bool isLocal = home == Home::Local;
    const double gain = inScratch / std::max(1.0, cost);
    const double merit = gain / (isLocal && costs.needsFallback ? settings.fallbackPenalty : 1);
    const double needed =
        isLocal && costs.mayMissColumns ? settings.minimumUncertainGain : settings.minimumGain;
    const bool shrinksCache = isLocal && costs.localBytesPerItem > settings.cachedArrayBytes;
    const bool mayLose = leastCostInScratch(costs, settings) <
                         settings.minimumWorstGain *
                             (cost + (shrinksCache ? costs.reloads * settings.cacheMissCost : 0));
    // Where a compiler may manage by itself, registers are still its best home and __local is none.
    if (isOpen(home))
      homes.push_back({home, gain, merit,
                       costs.isInScratch ? merit >= needed && !mayLose : !isLocal,
                       costs.isInScratch && mayLose});
  }
  // Where nothing is gained, registers come first: they need no fallback.
  if (llvm::any_of(homes, std::mem_fn(&Placement::isWorthIt)))
    std::ranges::stable_sort(homes, std::greater(), &Placement::merit);
  return homes;
}

unsigned registersPerItem(const Settings &settings, unsigned items) {
  const unsigned allocated = llvm::alignTo(items, std::max(1U, settings.registerGranule));
  constexpr unsigned Step = 8;
  return std::min<unsigned>(settings.maxRegisters,
                            llvm::alignDown(settings.registerFileWords / allocated, Step));
}

unsigned largestGroupFor(const Settings &settings, unsigned words) {
  unsigned items = llvm::bit_floor(settings.maxWorkGroupSize);
  while (items > 0 && registersPerItem(settings, items) < words)
    items /= 2;
  return items;
}

} // namespace unspill
