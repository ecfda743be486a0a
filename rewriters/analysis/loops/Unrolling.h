// Which loops must be unrolled to make given indices constant, and which stand in the way.
#pragma once

#include "analysis/loops/Simulation.h"

namespace unspill {

struct UnrollLimits {
  unsigned trips;
  unsigned statements;
  /// The largest body that is worth a second copy, in tree nodes.
  unsigned smallBody = 0;
};

class Unrolling {
public:
  Unrolling(const Unit &unit, const clang::FunctionDecl &function,
            llvm::ArrayRef<const clang::Expr *> indices, UnrollLimits limits);

  /// Set if the function cannot be followed, or grows past the limit. Nothing else is valid then.
  const Outcome &refusal() const { return refused; }
  /// With only the loops that are needed unrolled, and only the pins that are needed used.
  const Simulation &simulation() const { return last; }
  Pins pins() const;

  bool isUnrolled(const clang::Stmt *loop) const { return isIn(unrolled, loop); }
  /// Whether an index needs the loop unrolled, but no constant limits its trips.
  bool isStuck(const clang::Stmt *loop) const { return isIn(stuck, loop); }
  /// Whether the index is constant wherever it is evaluated.
  bool isResolved(const clang::Expr *index) const;
  /// Whether the index would be, if its stuck loops could be unrolled.
  bool isResolvable(const clang::Expr *index) const;
  /// Whether the variable is constant at the loop's start once the loops around are unrolled.
  bool isKnownAt(const clang::Stmt *loop, const clang::VarDecl *variable) const;
  /// Whether the same holds of a pure expression, given values for `counter`, which may be null.
  bool isKnownAt(const clang::Stmt *loop, const clang::Expr *expr,
                 const clang::VarDecl *counter) const;
  /// The variable's one value at the loop's start. Adds what that rests on to `pins`.
  std::optional<std::int64_t> valueAt(const clang::Stmt *loop, const clang::VarDecl *variable,
                                      Pins &pins) const;
  /// The values that a variable of a stuck loop has at the start of the first trips.
  std::vector<Integer> sequenceOf(const clang::Stmt *loop, const clang::VarDecl *variable) const;

  llvm::ArrayRef<const clang::Stmt *> loops() const { return scenario.loops; }
  const UnrollLimits limits;

private:
  Outcome prepare();
  void dropAccumulators();
  void findLoops();
  void keepWhatIsNeeded();
  unsigned numberOf(const clang::Stmt *loop) const;
  bool isIn(const Causes &set, const clang::Stmt *loop) const;
  Pins pinsIn(const Causes &causes) const;

  Scenario scenario;
  Causes unrolled;
  Causes stuck;
  Causes needed;
  std::map<unsigned, Simulation::Heads> heads;
  Simulation last;
  Outcome refused;
};

/// Works it out once for each unit, since the decision and several steps ask the same.
const Unrolling &unrollingOf(const Unit &unit, const clang::FunctionDecl &function,
                             const std::vector<const clang::Expr *> &indices, UnrollLimits limits);

} // namespace unspill
