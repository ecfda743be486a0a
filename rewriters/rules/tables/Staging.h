// Decides which tables a kernel copies to __local memory.
//
// Constant memory serves one address at a time, so a read whose index differs between neighbouring
// work-items is replayed for each. The replays hide behind arithmetic until they outlast it.
#pragma once

#include "analysis/memory/Kernel.h"
#include "source/parse/Unit.h"
#include "unspill/Settings.h"

namespace unspill {

struct StagedTable {
  /// In __constant memory, or a read-only private table that could move there.
  const clang::VarDecl *table;
  /// A read under a divergent index.
  const clang::Expr *read;
  /// How many times faster the kernel would be with a copy.
  double gain;
  /// Why the copy does not pay.
  Outcome doubt;
  /// Whether global memory would pay, and no copy would beat it.
  bool prefersGlobal = false;
};

/// The tables that the kernel and its helpers read under a divergent index, best first.
std::vector<StagedTable> planStaging(const Unit &unit, const clang::FunctionDecl &kernel,
                                     const Settings &settings);

/// Refuses unless the whole program could read the file-scope table from global memory, and
/// every kernel that reads it would gain.
Outcome checkCanBeGlobal(const Unit &whole, const clang::VarDecl *table, const Settings &settings);

/// Refuses unless the kernel can hold copies of all the tables.
Outcome checkCanCopy(const Unit &unit, const clang::FunctionDecl &kernel,
                     llvm::ArrayRef<const clang::VarDecl *> tables, const Settings &settings);

/// Refuses unless the whole group gets to the end of `statement` once.
Outcome checkCanCopyAfter(const Unit &unit, const clang::FunctionDecl &kernel,
                          const clang::Stmt *statement);

/// Refuses if moving `table` to __constant would pass a device's limits. `kernels` speaks for those
/// that the unit lacks.
Outcome checkConstantRoom(const Unit &unit, const clang::VarDecl *table,
                          const std::map<DeclId, ConstantUse> &kernels, const Settings &settings);

} // namespace unspill
