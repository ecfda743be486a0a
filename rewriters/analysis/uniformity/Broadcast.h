// Decides which uniform loads a kernel shares through __local memory next, and how they are laid
// out.
#pragma once

#include "analysis/uniformity/IdleItems.h"
#include "analysis/uniformity/UniformLoads.h"

namespace unspill {

/// One __local variable, with an element for each combination of the indexing counters.
struct Slot {
  Hoist hoist;
  /// The loads that will read it.
  std::vector<const clang::Expr *> uses;
  /// Whether it holds only a tile of the outermost loop's iterations at a time.
  bool isTiled = false;
  /// Its elements: for one iteration of the outermost loop if it is tiled, or else all.
  std::int64_t elements = 1;
  /// The loop whose run-time trip count is the length of a row, if any. `elements` is then 1.
  const clang::Stmt *wideLoop = nullptr;
};

/// Loads that are shared ahead of one statement.
struct Broadcast {
  const clang::Stmt *anchor = nullptr;
  std::vector<Slot> slots;
  /// What `elements` is multiplied by in the tiled slots; 0 if there are none.
  std::int64_t rows = 0;
  /// If not 0, a tiled loop that would make fewer loads than this runs as it was written.
  std::int64_t minLoads = 0;
  /// How many times to unroll the loop over a tile; 1 leaves that to the compiler.
  unsigned unroll = 1;
  std::optional<IdleItems> idle;
  /// Whether the kernel may write what is loaded, so that barriers must order global memory too.
  bool fencesGlobal = false;
};

struct BroadcastPlan {
  std::optional<Broadcast> next;
  /// Loads that would be worth sharing but cannot be. Complete only if `next` is empty.
  std::vector<std::pair<const clang::Expr *, Refusal>> refusals;
};

BroadcastPlan planBroadcast(const Unit &unit, const clang::FunctionDecl &kernel,
                            const Settings &settings);

} // namespace unspill
