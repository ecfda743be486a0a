// Estimates of how often code runs and what it costs, for one work-item.
#pragma once

#include "language/Language.h"
#include "source/parse/Unit.h"

namespace unspill {

class Workload {
public:
  /// `assumedTrips` is taken for a loop whose trip count nothing limits.
  Workload(const Unit &unit, const Settings &settings, double assumedTrips)
      : unit(unit), settings(settings), assumedTrips(assumedTrips) {}

  double trips(const clang::Stmt *loop);
  /// Executions of `node` in one call of its function. Each arm of a branch counts half.
  double executions(const clang::Stmt *node);
  /// The instructions, roughly, that one execution of `node` takes, helpers included.
  double work(const clang::Stmt *node);

private:
  double estimateTrips(const clang::Stmt *loop);
  /// The share of a block's executions that no earlier `if (...) continue;` keeps from `child`.
  double shareInBlock(const clang::CompoundStmt *block, const clang::Stmt *child);
  /// Executions of `child` in one of `parent`.
  double share(const clang::Stmt *parent, const clang::Stmt *child);

  const Unit &unit;
  const Settings &settings;
  double assumedTrips;
  llvm::DenseMap<const clang::Stmt *, double> knownTrips, knownShares;
  llvm::DenseMap<const clang::FunctionDecl *, double> knownWork;
};

} // namespace unspill
