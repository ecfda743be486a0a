// Loops whose iterations can be listed before they run.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// `for (counter = start; counter < limit; counter += step)`, or with `<=`, and nothing else in its
/// header. The counter is at least an int and the step is positive. The body may leave early.
struct CountedLoop {
  const clang::ForStmt *statement;
  const clang::VarDecl *counter;
  const clang::Expr *start;
  const clang::Expr *limit;
  std::int64_t step;
  bool isInclusive;
  /// Both hold in every build. The second also rests on the arrays that the counter indexes.
  std::optional<std::int64_t> trips;
  std::optional<std::int64_t> maxTrips;
};

std::optional<CountedLoop> asCountedLoop(const Unit &unit, const clang::Stmt *statement);

/// Whether `index` plainly becomes a constant once the for loops around it that have constant trip
/// counts are unrolled, and `calls` are inlined. Those lead to its function, outermost first.
bool followsCounters(const Unit &unit, const clang::Expr *index,
                     llvm::ArrayRef<const clang::CallExpr *> calls = {});
/// Whether it is made of the counters of for loops, however long those are.
bool isMadeOfCounters(const Unit &unit, const clang::Expr *index);

/// Whether `expr` may be evaluated where the original would not have: it has no effect, reads no
/// memory, calls no helper and cannot divide by zero.
bool isHarmless(const Unit &unit, const clang::Expr *expr);

} // namespace unspill
