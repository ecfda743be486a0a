// The placement model: what an array's accesses would cost in each home, and so where it goes.
//
// Costs are in units of one addition by one work-item. All the numbers come from the settings.
#pragma once

#include "unspill/Settings.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>

namespace unspill {

/// For one work-item and one call of the function.
struct ArrayCosts {
  /// Everything that the function does apart from reaching the array.
  double work = 0;
  /// The 32-bit words that are read and written.
  double wordsMoved = 0;
  /// The same, each weighted by how many further elements the neighbouring work-items want then.
  double scatter = 0;
  /// The parts of those two that are writes.
  double wordsWritten = 0;
  double scatterWritten = 0;
  /// The accesses to elements that would share a word of a column.
  double packedAccesses = 0;
  /// The function's loads from buffers that are fast only while the cache keeps them.
  double reloads = 0;
  /// With the array in registers: the function's work, and the words that selects choose among.
  double workInRegisters = 0;
  double wordsSelected = 0;
  /// Whether today's compilers are expected to leave it in scratch memory.
  bool isInScratch = false;
  unsigned words = 0;
  std::uint64_t bytes = 0;
  /// The __local bytes for each work-item, with the array there.
  double localBytesPerItem = 0;
  /// Whether columns would come with a second copy of the code.
  bool needsFallback = false;
  /// Whether a typical group would be too large for the columns. It would run the fallback, with
  /// less cache than before.
  bool mayMissColumns = false;
};

struct Placement {
  Home home;
  /// How many times faster than scratch memory, and what is left of that after a fallback's cost.
  double gain, merit;
  bool isWorthIt;
  /// Whether it would lose if scratch memory were at its best.
  bool mayLose = false;
};

/// False if the array stays whatever registers would cost, since even a free home gains too little.
bool mayGain(const ArrayCosts &costs, const Settings &settings);

/// The homes that `isOpen` accepts, best first.
llvm::SmallVector<Placement, 2> place(const ArrayCosts &costs, const Settings &settings,
                                      llvm::function_ref<bool(Home)> isOpen);

/// The registers that each work-item can have in a group of `items`.
unsigned registersPerItem(const Settings &settings, unsigned items);
/// The largest group in which each work-item can have `words` registers; zero if there is none.
unsigned largestGroupFor(const Settings &settings, unsigned words);

} // namespace unspill
