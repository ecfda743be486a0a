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
double costInScratch(const ArrayProfile &profile, const Settings &settings) {
  return std::hypot(profile.work, profile.wordsMoved * settings.scratchCost +
                                      profile.scatter * settings.scatterCost);
}

} // namespace

bool mayGain(const ArrayProfile &profile, const Settings &settings) {
  return !profile.isInScratch || settings.force || settings.home != Home::Auto ||
         costInScratch(profile, settings) >= profile.work * settings.minimumGain;
}

Placement place(const ArrayProfile &profile, const Settings &settings,
                llvm::function_ref<bool(Home)> isOpen) {
  const double inScratch = costInScratch(profile, settings);
  const double inRegisters =
      (profile.workInRegisters + profile.wordsSelected * settings.selectCost) *
      slowdownAt(settings.registerFileWords / double(profile.words + settings.registerOverhead),
                 settings);
  const double inLocal =
      (profile.work + profile.wordsMoved * settings.localCost) *
      slowdownAt(settings.computeUnitLocalBytes / std::max(1.0, profile.localBytesPerItem),
                 settings);

  const auto merit = [&](const Placement::Option &option) {
    return option.gain /
           (option.home == Home::Local && profile.needsFallback ? settings.fallbackPenalty : 1);
  };
  Placement placement;
  bool hasWorthyHome = false;
  for (const auto &[home, cost] :
       {std::pair(Home::Registers, inRegisters), std::pair(Home::Local, inLocal)}) {
    if (!isOpen(home))
      continue;
    const double gain = inScratch / std::max(1.0, cost);
    placement.bestGain = std::max(placement.bestGain, merit({home, gain}));
    // Where a compiler may manage by itself, registers are still its best home and __local is none.
    const double needed = home == Home::Local && profile.mayMissColumns
                              ? settings.minimumUncertainGain
                              : settings.minimumGain;
    const bool isWorthIt =
        profile.isInScratch ? merit({home, gain}) >= needed : home == Home::Registers;
    hasWorthyHome |= isWorthIt;
    const bool isForced = settings.force && (profile.isInScratch || !isOpen(Home::Registers));
    if (settings.home == Home::Auto ? isWorthIt || isForced
                                    : (settings.home == Home::Local) == (home == Home::Local))
      placement.options.push_back({home, gain});
  }
  // Where nothing is gained, registers come first: they need no fallback.
  if (hasWorthyHome)
    llvm::stable_sort(placement.options,
                      [&](const auto &a, const auto &b) { return merit(a) > merit(b); });
  return placement;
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
