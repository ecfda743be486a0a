// The parts of a loop, its counters, and the ways out of it.
#pragma once

#include "analysis/values/Affine.h"
#include "analysis/values/Types.h"

namespace unspill {

/// A for, while or do loop. Parts that it lacks are null.
struct Loop {
  explicit Loop(const clang::Stmt *statement);

  const clang::Stmt *statement;
  const clang::Stmt *init = nullptr;
  const clang::Expr *condition = nullptr;
  const clang::Expr *increment = nullptr;
  const clang::Stmt *body = nullptr;

  bool testsFirst() const { return !llvm::isa<clang::DoStmt>(statement); }
};

/// A plain integer variable that every whole iteration moves by the same step, in one place.
struct Counter {
  const clang::VarDecl *variable;
  const clang::Expr *update;
  std::int64_t step;
  /// What the loop's header, or the statement before the loop, sets it to; may be null.
  const clang::Expr *start = nullptr;
  /// Whether nothing else in the iteration runs after the update.
  bool updatesLast = false;
};

llvm::SmallVector<Counter, 2> countersOf(const Unit &unit, const Loop &loop);

/// `counter op limit`, with the counter on the left and a limit that the loop does not change.
struct Bound {
  Counter counter;
  clang::BinaryOperatorKind op;
  const clang::Expr *limit;
  /// The type in which the two are compared.
  clang::QualType type;
};

/// Reads `test`, the loop's condition or one operand of an && in it, as a bound.
std::optional<Bound> boundOf(const Unit &unit, const Loop &loop, const clang::Expr *test,
                             Purpose purpose = Purpose::Proof);

/// How far the counter moves before a bound that is the loop's whole condition stops it: the loop
/// runs for each multiple of the step below that distance, unless it leaves early.
std::optional<Affine> distanceOf(const Unit &unit, const Bound &bound);

/// The operands of a chain of `op`, which is && or the comma, in order.
llvm::SmallVector<const clang::Expr *, 2> operandsOf(const clang::Expr *expr,
                                                     clang::BinaryOperatorKind op);

/// The loop or switch that a break leaves, or the loop that a continue resumes.
const clang::Stmt *targetOf(const Unit &unit, const clang::Stmt *jump);

struct Jumps {
  llvm::SmallVector<const clang::Stmt *, 2> breaks;
  llvm::SmallVector<const clang::Stmt *, 2> continues;
  /// Returns, and gotos to a label outside the loop.
  llvm::SmallVector<const clang::Stmt *, 2> escapes;
  /// Gotos within the loop.
  llvm::SmallVector<const clang::Stmt *, 2> skips;

  bool leavesEarly() const { return !breaks.empty() || !escapes.empty(); }
};

Jumps jumpsOf(const Unit &unit, const Loop &loop);

/// Whether `first` is written before `second`, neither enclosing the other.
bool precedes(const Unit &unit, const clang::Stmt *first, const clang::Stmt *second);
/// The neighbours of a statement in its block, or null.
const clang::Stmt *statementBefore(const Unit &unit, const clang::Stmt *statement);
const clang::Stmt *statementAfter(const Unit &unit, const clang::Stmt *statement);

} // namespace unspill
