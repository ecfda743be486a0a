#include "rules/tables/Staging.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Kernel.h"
#include "analysis/values/Ranges.h"
#include "analysis/memory/Tables.h"
#include "analysis/uniformity/Uniformity.h"
#include "analysis/cost/Workload.h"
#include "source/builds/Macros.h"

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
  return variable && variable->getType()->isArrayType() && variable->hasInit();
}

class Demander {
public:
  Demander(const Unit &unit, const FunctionDecl &kernel, const GroupSize &size,
           const Settings &settings)
      : workload(unit, settings.assumedTrips), unit(unit), uniformity(kernel, size) {
    // Work-items that run in step are neighbours along the first dimension.
    if (!settings.force && (!size || (*size)[0] >= settings.lanes))
      matters = 1;
  }

  Demands of(const FunctionDecl &function);

  Workload workload;

private:
  Demand ofRead(const TableUse &use);

  const Unit &unit;
  Uniformity uniformity;
  Dimensions matters = AllDimensions;
  llvm::DenseMap<const FunctionDecl *, Demands> known;
};

Demand Demander::ofRead(const TableUse &use) {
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
    const TableUse use = classifyTableUse(unit, name);
    if (!wantsLocalCopy(unit, use))
      return;
    if (use.kind == TableUse::Pass)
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
  const Macros &macros = unit.macros();
  if (hasConfigurableSize(unit, table) ||
      (table->isFileVarDecl() && macros.isConditional(table->getLocation(), kernel.getLocation())))
    return Refusal{unit.place(table->getLocation()),
                   "the size of " + quote(table) + " depends on build options"};
  const auto isChosen = [&](const ExpandedToken &token) {
    return macros.configurableMacroAt(token.location).has_value();
  };
  if (macros.configurableMacroAt(table->getBeginLoc()) ||
      (unit.isInText(table->getLocation()) &&
       llvm::any_of(unit.tokens({table->getBeginLoc(), table->getLocation()}), isChosen)))
    return Refusal{unit.place(table->getLocation()),
                   "the address space of " + quote(table) + " may depend on build options"};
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

bool isConstantData(QualType type) {
  return type.getAddressSpace() == LangAS::opencl_constant && !type->isSamplerT() &&
         !type->isIncompleteType();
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
  double replays = 0;
  for (const auto &[table, demand] : demands)
    replays += repaysCopy(table, demand) ? replayWork(table, demand, settings) : 0;
  const double work = demander.workload.work(kernel.getBody());

  const Outcome called = checkOnlyLaunched(unit, kernel);
  LocalMemory memory = localMemoryOf(unit, kernel, settings);
  std::vector<StagedTable> tables;
  for (const auto &[table, demand] : demands) {
    const Place place = unit.place(demand.example);
    const std::uint64_t bytes = llvm::alignTo(bytesOf(table), 16);
    Outcome refusal;
    if (!settings.force && !repaysCopy(table, demand))
      refusal = Refusal{
          place,
          llvm::formatv("about {0:F0} reads by each of {1:F0} work-items do not repay a copy",
                        std::ceil(demand.reads), items),
          size ? "" : "state --work-group-size if the groups are larger"};
    else if (!settings.force && replays < work + settings.tableCopyWork)
      refusal = Refusal{place, "it is read too rarely: the kernel's other work hides the cost"};
    refusal = refusal ? refusal : called;
    refusal = refusal ? refusal : checkCopyable(unit, kernel, table);
    refusal = refusal ? refusal : memory.checkRoomFor(bytes, place);
    if (!refusal)
      memory.room -= bytes;
    tables.push_back({table, demand.example, refusal});
  }
  return tables;
}

Outcome checkCanCopyAfter(const Unit &unit, const FunctionDecl &kernel, const Stmt *statement) {
  const auto *body = cast<CompoundStmt>(kernel.getBody());
  const auto mayLeave = [](const Stmt *earlier) {
    return findNode(earlier, llvm::IsaPred<ReturnStmt, GotoStmt, LabelStmt>);
  };
  const Range before{unit.offset(body->getBeginLoc()), unit.offset(statement->getBeginLoc())};
  if (unit.parent(statement) == body &&
      std::none_of(body->body_begin(), llvm::find(body->body(), statement), mayLeave) &&
      !unit.macros().isConditional(statement->getBeginLoc(), body->getEndLoc()) &&
      !unit.macros().checkSameControlFlow(before) &&
      !unit.macros().checkNoHiddenUse(before, {"return", "goto"}))
    return std::nullopt;
  return Refusal{unit.place(statement), "some work-items may not get to the table's declaration",
                 "declare it at program scope"};
}

std::vector<const FunctionDecl *> kernelsReaching(const FunctionDecl &function) {
  std::vector<const FunctionDecl *> found{&function};
  for (size_t next = 0; next < found.size(); ++next)
    for (const CallSite &site : callsTo(*found[next]))
      if (!llvm::is_contained(found, site.caller))
        found.push_back(site.caller);
  llvm::erase_if(found, [](const FunctionDecl *caller) { return !isKernel(*caller); });
  return found;
}

Outcome checkConstantRoom(const Unit &unit, const FunctionDecl &function, const VarDecl *table,
                          const Settings &settings) {
  std::uint64_t bytes = bytesOf(table);
  const auto count = [&](const VarDecl *variable) {
    const bool counts = variable && isConstantData(variable->getType());
    bytes += counts ? bytesOf(variable) : 0;
    return counts;
  };
  // A driver may pass every program-scope variable to every kernel as an argument.
  unsigned shared = 1;
  unsigned mostOwn = 0;
  for (const Decl *decl : function.getTranslationUnitDecl()->decls()) {
    shared += count(dyn_cast<VarDecl>(decl));
    const auto *kernel = dyn_cast<FunctionDecl>(decl);
    if (!kernel || !isKernel(*kernel) || !kernel->doesThisDeclarationHaveABody())
      continue;
    unsigned own = llvm::count_if(kernel->parameters(), [](const ParmVarDecl *parameter) {
      const QualType pointee = parameter->getType()->getPointeeType();
      return !pointee.isNull() && pointee.getAddressSpace() == LangAS::opencl_constant;
    });
    forEachVariable(kernel->getBody(), [&](const VarDecl *variable) { own += count(variable); });
    mostOwn = std::max(mostOwn, own);
  }
  const Place place = unit.place(table->getLocation());
  if (bytes > settings.constantBytes)
    return Refusal{place, llvm::formatv("the program would have {0} bytes of __constant data, and "
                                        "the target allows {1}",
                                        bytes, settings.constantBytes)};
  if (shared + mostOwn > settings.constantVariables)
    return Refusal{place,
                   llvm::formatv("a kernel would have {0} __constant arguments and variables, and "
                                 "the target allows {1}",
                                 shared + mostOwn, settings.constantVariables),
                   "raise 'constant-variables' if the device allows more"};
  return std::nullopt;
}

} // namespace unspill
