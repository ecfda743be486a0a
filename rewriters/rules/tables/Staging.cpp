#include "rules/tables/Staging.h"

#include "analysis/cost/Workload.h"
#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Elements.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/Tables.h"
#include "analysis/uniformity/Uniformity.h"
#include "analysis/values/Ranges.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

using namespace clang;

namespace unspill {
namespace {

/// The divergent reads of a table, or through a parameter, in one call of a function.
struct Demand {
  double reads = 0;
  /// The most elements that one of them chooses among.
  double spread = 1;
  const Expr *example = nullptr;

  void add(const Demand &other, double times) {
    reads += other.reads * times;
    spread = std::max(spread, other.spread);
    example = example ? example : other.example;
  }
};

using Demands = llvm::MapVector<const VarDecl *, Demand>;

bool mayBeTable(const VarDecl *variable) {
  return variable && variable->getType()->isConstantArrayType() &&
         (variable->hasInit() || spaceOf(variable) == Space::Constant);
}

class Demander {
public:
  Demander(const Unit &unit, const FunctionDecl &kernel, const GroupSize &size,
           const Settings &settings)
      : workload(unit, settings, settings.assumedTrips), unit(unit),
        uniformity(unit, kernel, size, Purpose::Estimate) {
    // Work-items that run in step are neighbours along the first dimension.
    if (!settings.force && (!size || (*size)[0] >= settings.lanes))
      matters = 1;
  }

  Demands of(const FunctionDecl &function);

  Workload workload;

private:
  Demand ofRead(const Reach &use);

  const Unit &unit;
  Uniformity uniformity;
  Dimensions matters = AllDimensions;
  llvm::DenseMap<const FunctionDecl *, Demands> known;
};

Demand Demander::ofRead(const Reach &use) {
  if (!(uniformity.variation(use.whole) & matters))
    return {};
  Demand demand{1, 1, use.whole};
  for (const Expr *index : use.indices)
    if (uniformity.variation(index) & matters)
      demand.spread *= rangeOf(unit, index).count();
  if (uniformity.variation(use.name) & matters)
    demand.spread = HUGE_VAL;
  return demand;
}

Demands Demander::of(const FunctionDecl &function) {
  if (const auto [found, isNew] = known.try_emplace(&function); !isNew)
    return found->second;
  Demands demands;
  const auto add = [&](const VarDecl *variable, const Demand &demand, const Expr *where) {
    if (demand.example)
      demands[variable].add(demand, workload.executions(where));
  };
  forEach<Expr>(function.getBody(), [&](const Expr *expr) {
    const auto *call = dyn_cast<CallExpr>(expr);
    if (const FunctionDecl *helper = call ? rewritableHelper(unit, call) : nullptr)
      for (const auto &[variable, demand] : of(*helper))
        if (!isa<ParmVarDecl>(variable))
          add(variable, demand, call);
    const auto *name = dyn_cast<DeclRefExpr>(expr);
    const VarDecl *variable = name ? variableNamedBy(name) : nullptr;
    if (!mayBeTable(variable) && !(isa_and_nonnull<ParmVarDecl>(variable) && !isKernel(function) &&
                                   variable->getType()->isPointerType()))
      return;
    const Reach use = tableUseOf(unit, name);
    if (!wantsLocalCopy(unit, use))
      return;
    if (use.kind == Reach::Pass)
      return add(variable,
                 of(*cast<FunctionDecl>(use.parameter->getDeclContext())).lookup(use.parameter),
                 name);
    uniformity.add(function);
    add(variable, ofRead(use), name);
  });
  return known[&function] = demands;
}

double missFactor(const VarDecl *table, const Settings &settings) {
  return bytesOf(table) > settings.constantCacheBytes ? settings.constantMissFactor : 1;
}

/// What the replays of a table's reads cost a work-item, in instructions.
double replayWork(const VarDecl *table, const Demand &demand, const Settings &settings) {
  const ASTContext &ast = table->getASTContext();
  const double spread = std::min<double>(
      demand.spread,
      ast.getConstantArrayElementCount(ast.getAsConstantArrayType(table->getType())));
  const double addresses = spread * (1 - std::pow(1 - 1 / spread, settings.lanes));
  return demand.reads * (addresses - 1) * settings.constantReplayWork * missFactor(table, settings);
}

Outcome checkCopyable(const Unit &unit, const FunctionDecl &kernel, const VarDecl *table) {
  if (hasGenericSize(unit, table))
    return Refusal{unit.place(table->getLocation()),
                   "the size of " + quote(table) + " depends on build options"};

  for (const ParmVarDecl *parameter : kernel.parameters())
    if (table->isFileVarDecl() && parameter->getName() == table->getName())
      return Refusal{unit.place(parameter->getLocation()), "this parameter hides the table",
                     "rename one of them"};
  if (table->isFileVarDecl() || !isConstantTable(table))
    return std::nullopt;
  if (table->getDeclContext() != &kernel)
    return Refusal{unit.place(table->getLocation()), "the kernel cannot name " + quote(table),
                   "declare it at program scope"};
  return checkCanCopyAfter(unit, kernel, unit.declaration(table));
}

} // namespace

std::vector<StagedTable> planStaging(const Unit &unit, const FunctionDecl &kernel,
                                     const Settings &settings) {
  const auto namesTable = [&](const FunctionDecl *function) {
    return unit.isInText(function->getLocation()) &&
           findNode<DeclRefExpr>(function->getBody(), [](const DeclRefExpr *name) {
             return mayBeTable(variableNamedBy(name));
           });
  };
  if (llvm::none_of(functionsReachedBy(kernel), namesTable))
    return {};
  GroupSize size = requiredGroupSize(unit, kernel).size;
  size = size                     ? size
         : settings.workGroupSize ? settings.workGroupSize
                                  : settings.observedWorkGroupSize;
  Demander demander(unit, kernel, size, settings);
  auto demands = demander.of(kernel).takeVector();
  llvm::erase_if(demands, [&](const auto &entry) {
    return !isConstantTable(entry.first) && !isReadOnlyTable(unit, entry.first);
  });
  if (demands.empty())
    return {};
  std::ranges::stable_sort(demands, std::greater(), [&](const auto &entry) {
    return replayWork(entry.first, entry.second, settings) /
           std::max<double>(1, bytesOf(entry.first));
  });

  const double items =
      size ? itemCount(*size)
           : std::min<unsigned>(settings.typicalWorkGroupSize, settings.maxWorkGroupSize);
  const auto repaysCopy = [&](const VarDecl *table, const Demand &demand) {
    // The copy reads in order, so it misses the cache far less.
    return demand.reads * items * missFactor(table, settings) >=
           settings.tableMinReads * bytesOf(table) / 4;
  };
  double replays = 0, allReplays = 0;
  for (const auto &[table, demand] : demands) {
    allReplays += replayWork(table, demand, settings);
    replays += repaysCopy(table, demand) ? replayWork(table, demand, settings) : 0;
  }
  const double work = demander.workload.work(kernel.getBody());

  std::vector<StagedTable> tables;
  for (const auto &[table, demand] : demands) {
    const Place place = unit.place(demand.example);
    Outcome doubt;
    if (!repaysCopy(table, demand))
      doubt = Refusal{
          place,
          llvm::formatv("about {0:F0} reads by each of {1:F0} work-items do not repay a copy",
                        std::ceil(demand.reads), items),
          size ? "" : "state --work-group-size if the groups are larger"};
    else if (replays < work + settings.tableCopyWork)
      doubt = Refusal{place, "it is read too rarely: the kernel's other work hides the cost"};
    // An index that nothing bounds may run past the table, which only a copy would punish.
    const bool isBounded = demand.spread <= double(elementCountOf(unit.ast(), table->getType()));
    const bool copyWins =
        !doubt && isBounded && bytesOf(table) > settings.tableCachedBytes &&
        demand.reads * items >= settings.tableMinReadsOverGlobal * bytesOf(table) / 4;
    const bool prefersGlobal = has(unit, Feature::CachedTables) && !copyWins &&
                               (isPrivate(table) || settings.force || allReplays >= work);
    tables.push_back({table, demand.example,
                      1 + replayWork(table, demand, settings) / (work + settings.tableCopyWork),
                      doubt, prefersGlobal});
  }
  return tables;
}

Outcome checkCanBeGlobal(const Unit &whole, const VarDecl *table, const Settings &settings) {
  const Place place = whole.place(table->getLocation());
  if (whole.isShared() || whole.mayHaveUnseenUses(*table) ||
      (table->isExternallyVisible() && !isWholeProgram(whole)))
    return Refusal{place, "code that is not seen here may declare or read " + quote(table),
                   "make it static"};
  for (const FunctionDecl *function : whole.reachedFunctions()) {
    if (!languageOf(whole).runsOnDevice(*function))
      continue;
    // An address could reach code that knows which memory it is in.
    if (const DeclRefExpr *use =
            findNode<DeclRefExpr>(function->getBody(), [&](const DeclRefExpr *name) {
              return name->getDecl() == table && tableUseOf(whole, name).kind == Reach::Escape;
            }))
      return Refusal{whole.place(use), "this does more than read " + quote(table)};
    if (isKernel(*function) && codeRunBy(whole, *function).variables.contains(table) &&
        !std::ranges::count(planStaging(whole, *function, settings), table, &StagedTable::table))
      return Refusal{place, quote(function) + " reads it fastest where it is"};
  }
  return std::nullopt;
}

Outcome checkCanCopy(const Unit &unit, const FunctionDecl &kernel, ArrayRef<const VarDecl *> tables,
                     const Settings &settings) {
  if (auto refusal = checkOnlyLaunched(unit, kernel))
    return refusal;
  std::uint64_t bytes = 0;
  for (const VarDecl *table : tables) {
    if (auto refusal = checkCopyable(unit, kernel, table))
      return refusal;
    bytes += llvm::alignTo(bytesOf(table), 16);
  }
  return localMemoryOf(unit, kernel, settings)
      .checkRoomFor(bytes, unit.place(tables.front()->getLocation()));
}

Outcome checkCanCopyAfter(const Unit &unit, const FunctionDecl &kernel, const Stmt *statement) {
  const auto *body = cast<CompoundStmt>(kernel.getBody());
  const auto mayLeave = [](const Stmt *earlier) {
    return findNode(earlier, llvm::IsaPred<ReturnStmt, GotoStmt, LabelStmt>);
  };

  if (unit.parent(statement) == body &&
      std::none_of(body->body_begin(), llvm::find(body->body(), statement), mayLeave))
    return std::nullopt;
  return Refusal{unit.place(statement), "some work-items may not get to the table's declaration",
                 "declare it at program scope"};
}

Outcome checkConstantRoom(const Unit &unit, const VarDecl *table,
                          const std::map<DeclId, ConstantUse> &kernels, const Settings &settings) {
  // A driver may pass every program-scope variable to every kernel as an argument.
  ConstantUse common{bytesOf(table), 1};
  std::vector<ConstantUse> own;
  for (const Decl *decl : unit.allDeclarations()) {
    common.add(unit, dyn_cast<VarDecl>(decl));
    if (const auto *kernel = dyn_cast<FunctionDecl>(decl);
        kernel && isKernel(*kernel) && kernel->doesThisDeclarationHaveABody())
      own.push_back(constantUseOf(unit, *kernel));
  }
  for (const auto &[kernel, use] : kernels)
    if (!unit.function(kernel))
      own.push_back(use);
  const unsigned shared = common.count;
  std::uint64_t bytes = common.bytes;
  unsigned mostOwn = 0;
  for (const ConstantUse &use : own) {
    bytes += use.bytes;
    mostOwn = std::max(mostOwn, use.count);
  }

  const Place place = unit.place(table->getLocation());
  if (bytes > settings.constantBytes)
    return Refusal{place, llvm::formatv("the program would have {0} bytes of __constant data, and "
                                        "the target allows {1}",
                                        bytes, settings.constantBytes)};
  if (has(unit, Feature::SpacesInTypes) && shared + mostOwn > settings.constantVariables)
    return Refusal{place,
                   llvm::formatv("a kernel would have {0} __constant arguments and variables, and "
                                 "the target allows {1}",
                                 shared + mostOwn, settings.constantVariables),
                   "raise 'constant-variables' if the device allows more"};
  return std::nullopt;
}

} // namespace unspill
