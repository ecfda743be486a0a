// How far a counter can go in a loop whose own bound is known only at run time.
//
// An access that every iteration makes, at an index that moves with the counter, would leave its
// array if the loop went on too long. The original is undefined there, so the loop never does.
#pragma once

#include "analysis/loops/Loops.h"
#include "analysis/loops/Unrolling.h"

namespace unspill {

/// The values that a counter can have when an access is made.
struct Span {
  Affine low;
  Affine high;
};

struct TripLimit {
  /// The last value with which an iteration can start.
  Affine last;
  /// Whether an access gives it. If not, the range of the loop's bound does.
  bool isByAccess = false;
  /// Whether it is to be tested after the loop's own condition, which has effects.
  bool followsCondition = false;
  /// Whether the last iteration only gets as far as an exit. A first one can, wherever it starts.
  bool endsInPart = false;
};

class TripLimits {
public:
  /// Adds what the results rest on to `pins`.
  TripLimits(const Unit &unit, const clang::FunctionDecl &function, const Unrolling &unrolling,
             const Loop &loop, const Counter &counter, Pins &pins)
      : unit(unit), function(function), unrolling(unrolling), loop(loop), counter(counter),
        pins(pins), jumps(jumpsOf(unit, loop)) {}

  std::optional<TripLimit> find();
  /// From an access that is made whenever `region`, a part of the loop or what follows it, runs.
  std::optional<Span> spanIn(const clang::Stmt *region);

private:
  std::optional<Span> spanOf(const clang::ArraySubscriptExpr *access);
  /// Visits the subscripts that every execution of `region` evaluates, jumps aside.
  void forEachCertainAccess(const clang::Stmt *region,
                            llvm::function_ref<void(const clang::ArraySubscriptExpr *)> visit);
  std::optional<Affine> lastIn(const clang::Stmt *region, bool followsCondition);
  std::optional<Affine> lastFor(const clang::ArraySubscriptExpr *access, bool followsCondition);
  void keepTighter(std::optional<Affine> &best, const std::optional<Affine> &other) const;

  const Unit &unit;
  const clang::FunctionDecl &function;
  const Unrolling &unrolling;
  const Loop &loop;
  const Counter &counter;
  Pins &pins;
  const Jumps jumps;
};

/// Whether the affine's terms can be written at `place` and mean the same.
bool canSpell(const Unit &unit, const clang::FunctionDecl &function, const Affine &affine,
              const clang::Stmt *place);

} // namespace unspill
