// Decides which tables a kernel copies to __local memory.
//
// Constant memory serves one address at a time, so a read whose index differs between neighbouring
// work-items is replayed for each. The replays hide behind arithmetic until they outlast it.
#pragma once

#include "source/parse/Unit.h"
#include "unspill/Settings.h"

namespace unspill {

struct StagedTable {
  /// In __constant memory, or a read-only private table that could move there.
  const clang::VarDecl *table;
  /// A read under a divergent index.
  const clang::Expr *read;
  /// Empty if the copy is possible and pays.
  Outcome refusal;
};

/// The tables that the kernel and its helpers read under a divergent index, best first.
std::vector<StagedTable> planStaging(const Unit &unit, const clang::FunctionDecl &kernel,
                                     const Settings &settings);

/// Refuses unless the whole group, in every build, gets to the end of `statement` once.
Outcome checkCanCopyAfter(const Unit &unit, const clang::FunctionDecl &kernel,
                          const clang::Stmt *statement);

/// The kernels that are `function` or call it.
std::vector<const clang::FunctionDecl *> kernelsReaching(const clang::FunctionDecl &function);

/// Refuses if moving `table`, a variable of `function`, to __constant would pass a device's limits.
Outcome checkConstantRoom(const Unit &unit, const clang::FunctionDecl &function,
                          const clang::VarDecl *table, const Settings &settings);

} // namespace unspill
