// Puts a read-only table where its index pattern is fast.
//
//   uchar sbox[256] = {...};         __constant uchar sbox[256] = {...};
//                              =>    __local uchar sbox_local[256];       if the index is divergent
//                                    the group copies it; barrier;
//   x = sbox[x & 255];               x = sbox_local[x & 255];
//
// A private table first moves to __constant, in its own function's turn. Each kernel that reads it
// divergently then copies it.
#include "rules/GroupRules.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/values/Constants.h"
#include "analysis/memory/Kernel.h"
#include "analysis/loops/Loops.h"
#include "rules/tables/Staging.h"
#include "analysis/memory/Tables.h"
#include "analysis/memory/Variables.h"
#include "source/builds/Macros.h"
#include "steps/group/CopyTables.h"
#include "steps/emit/Declarators.h"
#include "steps/group/MoveToConstant.h"
#include "steps/group/RedirectTables.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {
namespace {

constexpr const char *Name = "stage-table";

std::string describe(const VarDecl *table) {
  return llvm::formatv("{0} ({1} bytes)", quote(table), bytesOf(table));
}

/// Finds a table again after a step, which keeps the order of the function's tables.
class TableId {
public:
  TableId(const FunctionDecl &function, const VarDecl *table)
      : name(table->getName()), isOwn(!table->isFileVarDecl()) {
    const auto namesakes = all(function);
    rank = llvm::find(namesakes, table) - namesakes.begin();
  }

  const VarDecl *in(const Edits &edits) const { return all(edits.function).at(rank); }

private:
  std::vector<const VarDecl *> all(const FunctionDecl &function) const {
    std::vector<const VarDecl *> found;
    const auto add = [&](const VarDecl *variable) {
      if (variable && variable->getName() == name && !llvm::is_contained(found, variable))
        found.push_back(variable);
    };
    if (isOwn)
      forEachVariable(function.getBody(), add);
    else
      for (const FunctionDecl *user : functionsReachedBy(function))
        forEach<DeclRefExpr>(user->getBody(), [&](const DeclRefExpr *use) {
          if (const VarDecl *variable = variableNamedBy(use); variable && variable->isFileVarDecl())
            add(variable);
        });
    return found;
  }

  std::string name;
  bool isOwn;
  size_t rank;
};

enum class Destination { Stays, Constant, Local };

Destination destinationOf(const Site &site, const VarDecl *table) {
  const Unit &unit = site.unit;
  bool isDivergent = false;
  for (const FunctionDecl *kernel : kernelsReaching(site.function))
    for (const StagedTable &staged : planStaging(unit, *kernel, site.settings))
      if (staged.table == table) {
        if (!staged.refusal)
          return Destination::Local;
        isDivergent = true;
      }
  if (isDivergent && !site.settings.force && site.settings.localBytes > 0)
    return Destination::Stays;
  // A small table whose indices become constants costs nothing where it is.
  const bool isLarge = site.settings.force || bytesOf(table) > site.settings.tableFoldBytes;
  const auto needsMemory = [&](const DeclRefExpr *name) {
    const TableUse use = classifyTableUse(unit, name);
    const auto varies = [&](const Expr *index) { return !fixedValue(unit, index); };
    if (use.kind == TableUse::Pass)
      return isLarge || isDivergent;
    return wantsLocalCopy(unit, use) ||
           (use.kind == TableUse::Read && isLarge && llvm::any_of(use.indices, varies));
  };
  return llvm::any_of(unit.uses(table), needsMemory) ? Destination::Constant : Destination::Stays;
}

bool moveTable(Site &site, const VarDecl *table) {
  const Unit &unit = site.unit;
  if (!isReadOnlyTable(unit, table) || !site.isEnabled(Name, table->getLocation()))
    return false;
  const Destination destination = destinationOf(site, table);
  if (destination == Destination::Stays)
    return false;
  const Subject subject{Name,
                        {unit.place(table->getLocation()),
                         describe(table) + " is never written, yet each work-item has its own"}};
  const DeclStmt *declaration = unit.declaration(table);
  const bool inPlace =
      unit.ast().getLangOpts().getOpenCLCompatibleVersion() >= 120 &&
      unit.parent(declaration) == site.function.getBody() &&
      !checkOnlyLaunched(unit, site.function) &&
      !unit.macros().checkSameControlFlow(unit.extent(site.function.getSourceRange())) &&
      (destination == Destination::Constant ||
       !checkCanCopyAfter(unit, site.function, declaration));
  const llvm::StringSet<> shared = helpersSharedWithOthers(unit, site.function);
  const TableId id(site.function, table);

  Transaction transaction = site.begin();
  Outcome outcome = checkConstantRoom(unit, site.function, table, site.settings);
  if (!outcome && (!declaration->isSingleDecl() || !unit.isStatement(declaration)))
    outcome = transaction.step([&](Edits &edits) {
      return separateDeclarators(edits, edits.unit.declaration(id.in(edits)));
    });
  if (!outcome)
    outcome = transaction.step(
        [&](Edits &edits) { return moveToConstant(edits, id.in(edits), inPlace, shared); });
  return site.conclude(transaction, outcome, subject);
}

Subject subjectOf(const Unit &unit, const StagedTable &staged, const FunctionDecl &kernel) {
  // A helper's read may serve several kernels, each of which needs a copy of its own.
  const bool isOwn = unit.encloses(kernel.getBody(), staged.read);
  return {Name,
          {isOwn ? unit.place(staged.read) : unit.place(kernel.getLocation()),
           describe(staged.table) + " is read from __constant memory one work-item at a time"},
          {{unit.place(staged.read), "the index of " + unit.quote(staged.read) +
                                         " differs between work-items, which __local memory "
                                         "serves together"}}};
}

bool areDeclaredBeforeUse(const Unit &unit, ArrayRef<StagedTable> tables) {
  return llvm::all_of(tables, [&](const StagedTable &used) {
    return llvm::all_of(tables, [&](const StagedTable &declared) {
      return precedes(unit, unit.declaration(declared.table), unit.uses(used.table).front());
    });
  });
}

/// Copies the tables behind one barrier.
bool copyTogether(Site &site, ArrayRef<StagedTable> batch) {
  std::vector<TableId> ids;
  std::vector<Subject> subjects;
  for (const StagedTable &staged : batch) {
    ids.emplace_back(site.function, staged.table);
    subjects.push_back(subjectOf(site.unit, staged, site.function));
  }
  const llvm::StringSet<> shared = helpersSharedWithOthers(site.unit, site.function);
  Outcome outcome;
  // A table's own declaration may lie in a piece of the program that cannot be edited.
  for (const bool mayAlign : {true, false}) {
    Transaction transaction = site.begin();
    outcome = transaction.step([&](Edits &edits) {
      const auto tables = llvm::map_to_vector(ids, [&](const TableId &id) { return id.in(edits); });
      return copyTables(edits, {tables, mayAlign, shared});
    });
    outcome = outcome ? outcome : site.commit(transaction, subjects);
    if (!outcome)
      return true;
  }
  for (const Subject &subject : subjects)
    site.refuse(subject, *outcome);
  return false;
}

} // namespace

void stageTables(Site &site) {
  if (!site.isEnabled(Name))
    return;
  bool moved = false;
  forEachVariable(site.function.getBody(),
                  [&](const VarDecl *variable) { moved = moved || moveTable(site, variable); });
  if (moved || !isKernel(site.function) || (site.settings.localBytes == 0 && !site.settings.force))
    return;

  std::vector<StagedTable> programScope, own;
  for (const StagedTable &staged : planStaging(site.unit, site.function, site.settings)) {
    if (!site.isEnabled(Name, staged.table->getLocation()))
      continue;
    if (staged.refusal)
      site.refuse(subjectOf(site.unit, staged, site.function), *staged.refusal);
    else if (isConstantTable(staged.table))
      (staged.table->isFileVarDecl() ? programScope : own).push_back(staged);
  }
  if (!areDeclaredBeforeUse(site.unit, own))
    own.resize(1);
  if (own.empty() || !copyTogether(site, own))
    if (!programScope.empty())
      copyTogether(site, programScope);
}

} // namespace unspill
