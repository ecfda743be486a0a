// Moves a private array under a data-dependent index to __local memory, a column per work-item.
//
//   int bins[32] = {0};        __local int bins[32][128];
//   bins[k]++;            =>   for (int i = 0; i < 32; i++) bins[i][lane] = 0;
//                              bins[k][lane]++;
#pragma once

#include "rules/arrays/ArrayStudy.h"

namespace unspill {

/// How a kernel's work-items map to columns, and how much __local memory there is for them.
struct ColumnRoom {
  /// Why the function can have no columns at all.
  Outcome refusal;
  std::uint64_t usedBytes = 0;
  std::uint64_t freeBytes = 0;
  /// The size that the kernel requires, or that the user states and the attribute may then require.
  GroupSize fixed;
  /// The work-items per group to provide for: exactly if a size is known, or else at most.
  unsigned items = 0;
  bool isSizeKnown = false;
  /// The fewest columns that are of use, and the banks that their rows must line up with.
  unsigned fewest = 0, banks = 0;

  /// The columns that fit if each takes `bytes`; zero if too few do.
  unsigned lanesFor(std::int64_t bytes) const;
  Refusal lacksRoom(const Place &place, std::int64_t bytes) const;
};

ColumnRoom columnRoomOf(const Site &site, const Transaction &transaction);

/// Both leave the result in `transaction`, which has no steps yet.
Attempt localizeArrays(const Site &site, Transaction &transaction,
                       llvm::ArrayRef<const ArrayStudy *> studies);
/// Keeps what fits of an array with constant indices in registers, and moves the rest to __local.
Attempt splitArrayBetweenHomes(const Site &site, Transaction &transaction, const ArrayStudy &study);

} // namespace unspill
