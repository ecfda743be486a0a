// Loads that every work-item of a group makes alike, and how far ahead they can be made.
#pragma once

#include "analysis/loops/CountedLoop.h"
#include "analysis/memory/MemoryEffects.h"
#include "analysis/uniformity/Uniformity.h"

namespace unspill {

/// A load that can be made ahead of `anchor`, for all its iterations, without reading anything that
/// the original would not.
struct Hoist {
  struct Level {
    CountedLoop loop;
    /// Whether the address depends on the counter. If not, the loop only repeats the load.
    bool indexes = false;
  };

  Load load;
  const clang::Stmt *anchor;
  /// The loops from the anchor in to the load.
  std::vector<Level> levels;
  /// What the address needs that is declared after the start of the anchor, in order.
  std::vector<const clang::VarDecl *> definitions;
  /// The private variables from before the anchor that the address and the bounds read.
  std::vector<const clang::VarDecl *> inputs;
  /// `load` and the loads in its address.
  std::vector<Load> reads;
};

/// What a statement evaluates first: the condition of an if or a switch, or else all of it.
const clang::Stmt *headOf(const clang::Stmt *statement);

class UniformLoads {
public:
  UniformLoads(const Unit &unit, const clang::FunctionDecl &kernel, const Uniformity &uniformity)
      : unit(unit), kernel(kernel), uniformity(uniformity) {}

  /// The loads through pointers whose address is uniform, in source order. Copies into __local
  /// memory are left out: they share already.
  std::vector<Load> all() const;

  /// Ahead of its own statement, and then of each loop around it in turn. `stop` says why it can go
  /// no further, unless the reason is that there is no further loop or that a branch is in the way.
  std::vector<Hoist> hoistsOf(const Load &load, Outcome &stop) const;

  /// Ahead of `first`, an earlier statement of the same block, if that is possible.
  std::optional<Hoist> hoistAbove(const Hoist &hoist, const clang::Stmt *first) const;

  /// Whether two loads in one scope read the same in every build.
  bool areSame(const Load &left, const Load &right) const;

private:
  using Region = llvm::ArrayRef<const clang::Stmt *>;

  Outcome trace(Hoist &hoist, Region region) const;
  Outcome traceExpression(Hoist &hoist, Region region, const clang::Expr *expr) const;
  Outcome traceVariable(Hoist &hoist, Region region, const clang::DeclRefExpr *name) const;
  Outcome checkRunsWhole(const CountedLoop &loop, const clang::Stmt *inner) const;

  const Unit &unit;
  const clang::FunctionDecl &kernel;
  const Uniformity &uniformity;
};

} // namespace unspill
