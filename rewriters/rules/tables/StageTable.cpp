// Puts a read-only table where its index pattern is fast.
//
//   uchar sbox[256] = {...};         __constant uchar sbox[256] = {...};
//                              =>    __local uchar sbox_local[256];       if the index is divergent
//                                    the group copies it; barrier;
//   x = sbox[x & 255];               x = sbox_local[x & 255];
//
// A private table first moves to __constant, in its own function's turn. Each kernel that reads it
// divergently then copies it. In CUDA, global memory mostly serves such reads as well, with no
// copy.
#include "rules/Rule.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/Tables.h"
#include "analysis/values/Constants.h"
#include "rules/tables/Staging.h"
#include "steps/emit/Declarators.h"
#include "steps/group/CopyTables.h"
#include "steps/group/MoveToConstant.h"
#include "steps/group/MoveToGlobal.h"
#include "steps/group/RedirectTables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {
namespace {

constexpr const char *Name = "stage-table";

std::string describe(const VarDecl *table) {
  return llvm::formatv("{0} ({1} bytes)", quote(table), bytesOf(table));
}

/// Finds a table again after a step or in another build.
class TableId {
public:
  TableId(const Site &site, const VarDecl *table) : id(site.unit.idOf(*table)) {
    const auto copies = all(site.unit, site.function);
    rank = llvm::find(copies, table) - copies.begin();
  }
  /// Null if the function does not have it in this build.
  const VarDecl *in(const Unit &unit, const FunctionDecl &function) const {
    const auto copies = all(unit, function);
    return rank < copies.size() ? copies[rank] : nullptr;
  }
  const VarDecl *in(const Edits &edits) const { return in(edits.unit, edits.function); }

private:
  /// Unrolling and inlining may have copied its declaration.
  llvm::SetVector<const VarDecl *> all(const Unit &unit, const FunctionDecl &function) const {
    llvm::SetVector<const VarDecl *> found;
    const auto add = [&](const VarDecl *variable) {
      if (variable && variable->getName() == id.name && unit.idOf(*variable) == id)
        found.insert(variable);
    };
    forEachVariable(function.getBody(), add);
    for (const FunctionDecl *user : functionsReachedBy(function))
      forEach<DeclRefExpr>(user->getBody(),
                           [&](const DeclRefExpr *use) { add(variableNamedBy(use)); });
    return found;
  }

  DeclId id;
  size_t rank;
};

enum class Destination { Stays, Constant, Local, Global };

Destination destinationOf(const Site &site, const VarDecl *table) {
  const Unit &unit = site.unit;
  bool isDivergent = false;
  for (const FunctionDecl *kernel : kernelsReaching(unit, site.function))
    for (const StagedTable &staged : planStaging(unit, *kernel, site.settings))
      if (staged.table == table) {
        if (staged.prefersGlobal)
          return Destination::Global;
        if ((!staged.doubt || site.settings.force) &&
            !checkCanCopy(unit, *kernel, table, site.settings))
          return Destination::Local;
        isDivergent = true;
      }
  if (isDivergent && has(unit, Feature::CachedTables))
    return Destination::Global;
  if (isDivergent && !site.settings.force && site.settings.localBytes > 0)
    return Destination::Stays;
  // A small table whose indices become constants costs nothing where it is.
  const bool isLarge = bytesOf(table) > site.settings.tableFoldBytes;
  const auto needsMemory = [&](const DeclRefExpr *name) {
    const Reach use = tableUseOf(unit, name);
    const auto varies = [&](const Expr *index) { return !fixedValue(unit, index); };
    if (use.kind == Reach::Pass)
      return isLarge || isDivergent;
    return wantsLocalCopy(unit, use) ||
           (use.kind == Reach::Read && isLarge && llvm::any_of(use.indices, varies));
  };
  return llvm::any_of(unit.uses(table), needsMemory) ? Destination::Constant : Destination::Stays;
}

Outcome moveTable(const Site &site, Transaction &transaction, const TableId &id,
                  Destination destination) {
  const Unit &unit = transaction.unit();
  const FunctionDecl &function = transaction.function();
  const VarDecl *table = id.in(unit, function);
  if (!table)
    return std::nullopt;
  if (!isReadOnlyTable(unit, table))
    return Refusal{unit.place(table->getLocation()), quote(table) + " is not a constant table"};
  if (function.isConstexpr())
    return Refusal{unit.place(table->getLocation()), "a constexpr function cannot keep a table",
                   "declare it at program scope"};
  // Only a whole program knows how much constant memory is free, and only a copy needs it.
  const bool needsNoConstant =
      has(unit, Feature::CachedTables) &&
      (destination != Destination::Local || !isWholeProgram(site.original));
  if (needsNoConstant || runsOnHost(function) || isa<CXXMethodDecl>(function) ||
      table->isConstexpr())
    destination = Destination::Global;
  if (destination != Destination::Global)
    if (auto refusal = checkConstantRoom(unit, table, site.constants, site.settings))
      return refusal;

  const DeclStmt *declaration = unit.declaration(table);
  const bool inPlace =
      has(unit, Feature::ConstantsInKernels) && !function.isTemplateInstantiation() &&
      unit.parent(declaration) == function.getBody() && !checkOnlyLaunched(unit, function) &&
      (destination == Destination::Constant || !checkCanCopyAfter(unit, function, declaration));
  if (!declaration->isSingleDecl() || !unit.isStatement(declaration))
    if (auto refusal = transaction.step([&](Edits &edits) {
          return separateDeclarators(edits, edits.unit.declaration(id.in(edits)));
        }))
      return refusal;
  return transaction.step([&](Edits &edits) {
    return destination == Destination::Global ? moveToGlobal(edits, id.in(edits))
                                              : moveToConstant(edits, id.in(edits), inPlace);
  });
}

Subject subjectOf(const Unit &unit, const StagedTable &staged, const FunctionDecl &kernel,
                  bool isGlobal) {
  // A helper's read may serve several kernels, each of which needs a copy of its own.
  const bool isOwn = unit.encloses(kernel.getBody(), staged.read);
  return {Name,
          {isOwn ? unit.place(staged.read) : unit.place(kernel.getLocation()),
           describe(staged.table) + " is read from __constant memory one work-item at a time"},
          {{unit.place(staged.read),
            "the index of " + unit.quote(staged.read) + " differs between work-items, which " +
                (isGlobal ? "global" : "__local") + " memory serves together"}}};
}

bool areDeclaredBeforeUse(const Unit &unit, ArrayRef<const VarDecl *> tables) {
  return llvm::all_of(tables, [&](const VarDecl *used) {
    return used->isFileVarDecl() || llvm::all_of(tables, [&](const VarDecl *declared) {
             return unit.uses(used).empty() ||
                    precedes(unit, unit.declaration(declared), unit.uses(used).front());
           });
  });
}

Outcome copyTogether(const Site &site, Edits &edits, ArrayRef<TableId> ids, bool mayAlign) {
  const Unit &unit = edits.unit;
  const Place place = unit.place(edits.function.getLocation());
  const auto tables = llvm::map_to_vector(ids, [&](const TableId &id) { return id.in(edits); });
  if (llvm::any_of(tables, [](const VarDecl *table) { return !table || !isConstantTable(table); }))
    return Refusal{place, "the kernel reads no such table"};
  if (auto refusal = checkCanCopy(unit, edits.function, tables, site.settings))
    return refusal;
  if (!areDeclaredBeforeUse(unit, tables))
    return Refusal{place, "one table is read before another is declared"};
  return copyTables(edits, tables, mayAlign);
}

/// Copies the tables behind one barrier.
Attempt copyAll(const Site &site, Transaction &transaction, ArrayRef<const Proposal *> batch) {
  const auto ids = llvm::map_to_vector(batch, [&](const Proposal *proposal) {
    return TableId(site, static_cast<const VarDecl *>(proposal->target));
  });
  Outcome refusal;
  // A table's own declaration may lie in a piece of the program that cannot be edited.
  for (const bool mayAlign : {true, false}) {
    refusal = transaction.inEveryBuild([&](Transaction &attempt) {
      return attempt.step([&](Edits &edits) { return copyTogether(site, edits, ids, mayAlign); });
    });
    if (!refusal)
      break;
  }
  return {refusal};
}

/// Moves a file-scope table from constant to global memory, for all the kernels at once.
std::optional<Proposal> proposeGlobal(const Site &site, const StagedTable &staged) {
  const Unit &whole = site.original;
  const auto namesakes =
      llvm::to_vector(llvm::make_filter_range(whole.declarations(), [&](const Decl *decl) {
        return isa<VarDecl>(decl) && cast<VarDecl>(decl)->getName() == staged.table->getName();
      }));
  if (!staged.table->isFileVarDecl() || namesakes.size() != 1)
    return std::nullopt;
  const auto move = [id = TableId(site, staged.table)](Transaction &transaction) {
    return transaction.step([&](Edits &edits) {
      const VarDecl *table = id.in(edits);
      return table && isConstantTable(table) ? moveToGlobal(edits, table) : std::nullopt;
    });
  };
  return Proposal{.subject = subjectOf(site.unit, staged, site.function, true),
                  .rewrite = byRecipe(move),
                  .target = staged.table,
                  .gain = staged.gain,
                  .obstacle = checkCanBeGlobal(whole, cast<VarDecl>(namesakes[0]), site.settings)};
}

} // namespace

std::vector<Proposal> moveTables(const Site &site) {
  std::vector<Proposal> proposals;
  forEachVariable(site.function.getBody(), [&](const VarDecl *table) {
    if (!isReadOnlyTable(site.unit, table) || !site.isEnabled(Name, table->getLocation()))
      return;
    if (const Destination destination = destinationOf(site, table);
        destination != Destination::Stays)
      proposals.push_back(
          {{Name,
            {site.unit.place(table->getLocation()),
             describe(table) + " is never written, yet each work-item has its own"}},
           byRecipe([&site, id = TableId(site, table), destination](Transaction &transaction) {
             return moveTable(site, transaction, id, destination);
           })});
  });
  return proposals;
}

std::vector<Proposal> stageTables(const Site &site) {
  if (!site.isEnabled(Name) || !isKernel(site.function) ||
      (site.settings.localBytes == 0 && !site.settings.force))
    return {};
  std::vector<Proposal> proposals;
  for (const StagedTable &staged : planStaging(site.unit, site.function, site.settings)) {
    const VarDecl *table = staged.table;
    const Outcome obstacle = checkCanCopy(site.unit, site.function, table, site.settings);
    if (has(site.unit, Feature::CachedTables) && !isConstantTable(table))
      continue;
    if (site.isEnabled(Name, table->getLocation()) &&
        (staged.prefersGlobal ||
         (obstacle && !staged.doubt && has(site.unit, Feature::CachedTables))))
      if (auto global = proposeGlobal(site, staged))
        proposals.push_back(std::move(*global));
    // A private table that could be copied is moveTables' to explain.
    if (site.isEnabled(Name, table->getLocation()) &&
        (isConstantTable(table) || obstacle || (staged.doubt && !site.settings.force)))
      proposals.push_back({.subject = subjectOf(site.unit, staged, site.function, false),
                           .rewrite = std::bind_front(copyAll, std::cref(site)),
                           .target = table,
                           .phase = Phase::Tables,
                           .batch = table->isFileVarDecl(),
                           .gain = staged.gain,
                           .localBytes = llvm::alignTo(bytesOf(table), 16),
                           .obstacle = obstacle,
                           .doubt = staged.doubt});
  }
  return proposals;
}

} // namespace unspill
