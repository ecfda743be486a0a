// The ways of giving a loop a constant trip count. normalizeLoops tries them in turn.
#pragma once

#include "analysis/loops/Loops.h"
#include "source/text/Style.h"
#include "steps/expose/ArrayGoal.h"

namespace unspill {

struct LoopRewrite {
  Edits &edits;
  const Unit &unit;
  const Style &style;
  ArrayGoal &goal;
  const Unrolling &unrolling;
  const Loop loop;
  const Jumps jumps;
  const llvm::SmallVector<Counter, 2> counters;
  /// The goal's indices in the whole function.
  llvm::ArrayRef<const clang::Expr *> indices;
  unsigned blockSize;

  /// `for (init; condition; increment)`. Any part may be empty.
  Text header(const Text &init, const Expression &condition, const Expression &increment) const;
  /// Take the loop's own parts. The first is without its semicolon.
  Text takeInit() const;
  Expression takeCondition() const {
    return loop.condition ? edits.take(loop.condition) : Expression{};
  }
  Expression takeIncrement() const {
    return loop.increment ? edits.take(loop.increment) : Expression{};
  }
  /// Takes the body as statements that may be followed by others in the same block.
  Text takeScopedBody() const;
  /// Replaces the loop, and keeps the comments of its header.
  void replace(const Text &code) const;
  /// Whether the body is short enough that a test per iteration, or a second copy, matters.
  bool isBodySmall() const;
  /// Whether any of the goal's indices lies in `region` and uses `variable`.
  bool indexes(const clang::VarDecl *variable, const clang::Stmt *region) const;
};

// Each returns whether it rewrote the loop.

/// `for (y = id - H; y <= id + H; y++)` counts from zero.
bool rebaseLoop(const LoopRewrite &rewrite);
/// A run-time bound becomes a guard within the most iterations that there can be.
bool capLoop(const LoopRewrite &rewrite);
/// A loop that goes round a ring buffer takes a whole turn in each iteration.
bool rotateRing(const LoopRewrite &rewrite);
/// A loop that slides until the data stops it goes on to its end, idle.
bool predicateSlide(const LoopRewrite &rewrite);
/// A loop that starts at a run-time position visits every position, and acts at its own.
bool sweepLoop(const LoopRewrite &rewrite);

} // namespace unspill
