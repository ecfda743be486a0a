#include "analysis/uniformity/Launches.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/Uses.h"
#include "analysis/values/Constants.h"
#include "analysis/values/Ranges.h"
#include "source/parse/Walk.h"

using namespace clang;

namespace unspill {
namespace {

/// No launch can pass this, whether in threads or in bytes.
constexpr std::int64_t Unlimited = 1 << 20;
constexpr unsigned DeepestValue = 6;

/// A number that a launch is given.
struct Amount {
  /// In every build.
  std::int64_t most = Unlimited;
  /// The greatest that this build is seen to give it; 0 if it is not seen.
  std::int64_t seen = 0;

  Amount orElse(Amount other) const {
    return {std::max(most, other.most), std::max(seen, other.seen)};
  }
  Amount times(Amount other) const {
    return {std::min(most * other.most, Unlimited), std::min(seen * other.seen, Unlimited)};
  }
};

class LaunchReader {
public:
  explicit LaunchReader(const Unit &unit) : unit(unit) {}

  Amount amountOf(const Expr *value, unsigned depth = 0) const;
  /// The product of the extents of a dim3.
  Amount volumeOf(const Expr *block, unsigned depth = 0) const;

private:
  using Extents = std::array<Amount, 3>;
  Extents extentsOf(const Expr *block, unsigned depth) const;
  /// The arguments that the callers in the source give a parameter that nothing changes.
  Amount amountOf(const ParmVarDecl *parameter, unsigned depth) const;
  bool isNamedUnseen(const Expr *value) const {
    return findNode<DeclRefExpr>(value, [&](const DeclRefExpr *name) {
      // No other build is tried for the host's functions.
      if (isa<FunctionDecl>(name->getDecl()))
        return !isInLibrary(*name->getDecl());
      const VarDecl *variable = variableNamedBy(name);
      return variable && (unit.mayHaveUnseenUses(*variable) ||
                          (onlyValueOf(unit, variable) && isNamedUnseen(variable->getInit())));
    });
  }

  const Unit &unit;
};

Amount LaunchReader::amountOf(const ParmVarDecl *parameter, unsigned depth) const {
  Amount amount;
  for (const FunctionDecl *caller : unit.reachedFunctions())
    forEach<CallExpr>(caller->getBody(), [&](const CallExpr *call) {
      if (definitionCalledBy(call) == parameter->getDeclContext())
        amount = amount.orElse(
            amountOf(argumentsOf(call)[parameter->getFunctionScopeIndex()], depth + 1));
    });
  return amount;
}

Amount LaunchReader::amountOf(const Expr *value, unsigned depth) const {
  if (const auto *omitted = dyn_cast<CXXDefaultArgExpr>(value))
    value = omitted->getExpr();
  value = value->IgnoreParenImpCasts();
  if (const auto *choice = dyn_cast<ConditionalOperator>(value))
    return amountOf(choice->getTrueExpr(), depth).orElse(amountOf(choice->getFalseExpr(), depth));
  const Interval range = rangeOf(unit, value);
  Pins pins;
  Amount amount{range.low >= 0 && !isNamedUnseen(value) ? std::min(range.high, Unlimited)
                                                        : Unlimited,
                std::clamp<std::int64_t>(pinnedValue(unit, value, pins).value_or(0), 0, Unlimited)};
  const VarDecl *variable = variableNamedBy(value);
  if (amount.seen == 0 && variable && depth < DeepestValue)
    amount.seen = isa<ParmVarDecl>(variable) ? amountOf(cast<ParmVarDecl>(variable), depth).seen
                  : variable->getInit() && variable->getType()->isIntegerType()
                      ? amountOf(variable->getInit(), depth + 1).seen
                      : 0;
  return amount;
}

LaunchReader::Extents LaunchReader::extentsOf(const Expr *block, unsigned depth) const {
  block = block->IgnoreParenCasts();
  if (const RecordDecl *record = block->getType()->getAsRecordDecl();
      record && !isInLibrary(*record))
    return {};
  if (const auto *construction = dyn_cast<CXXConstructExpr>(block);
      construction && construction->getNumArgs() == 3 &&
      isInLibrary(*construction->getConstructor()))
    return {amountOf(construction->getArg(0)), amountOf(construction->getArg(1)),
            amountOf(construction->getArg(2))};
  const VarDecl *variable = variableNamedBy(block);
  if (!variable || !variable->getInit() || isa<ParmVarDecl>(variable) || depth == DeepestValue)
    return {};
  Extents extents = extentsOf(variable->getInit(), depth + 1);
  bool isFollowed = (isPrivate(variable) || variable->getType().isConstQualified()) &&
                    !unit.mayHaveUnseenUses(*variable);
  for (const DeclRefExpr *use :
       isPrivate(variable) ? unit.uses(variable) : ArrayRef<const DeclRefExpr *>()) {
    const Access access = accessOf(unit, use);
    const auto *member = dyn_cast<MemberExpr>(access.target);
    if (access.kind == Access::Write && member) {
      Amount &extent = extents.at(cast<FieldDecl>(member->getMemberDecl())->getFieldIndex());
      extent = extent.orElse(amountOf(cast<BinaryOperator>(access.operation)->getRHS()));
    } else if (access.kind == Access::Write) {
      for (auto [extent, other] : llvm::zip(
               extents, extentsOf(cast<BinaryOperator>(access.operation)->getRHS(), depth + 1)))
        extent = extent.orElse(other);
    } else {
      isFollowed &= access.kind == Access::Read || access.kind == Access::Unevaluated;
    }
  }
  for (Amount &extent : extents)
    extent.most = isFollowed ? extent.most : Unlimited;
  return extents;
}

Amount LaunchReader::volumeOf(const Expr *block, unsigned depth) const {
  const Extents extents = extentsOf(block, depth);
  return extents[0].times(extents[1]).times(extents[2]);
}

bool isSameCode(const Decl *used, const FunctionDecl &kernel) {
  const auto *function = dyn_cast_or_null<FunctionDecl>(used);
  const FunctionDecl *definition = function ? function->getDefinition() : nullptr;
  return definition && definition->getBody() &&
         definition->getBody()->getBeginLoc() == kernel.getBody()->getBeginLoc();
}

struct Launches {
  Amount threads{0}, bytes{0};
  /// Whether there is no other launch.
  bool areAll = false;
};

Launches launchesOf(const Unit &unit, const FunctionDecl &kernel) {
  const LaunchReader reader(unit);
  Launches launches;
  llvm::DenseSet<SourceLocation> names;
  std::set<const FunctionDecl *> launched;
  for (const Decl *decl : unit.allDeclarations()) {
    const auto *variable = dyn_cast<VarDecl>(decl);
    const auto *function = dyn_cast<FunctionDecl>(decl);
    const Stmt *code = variable                                               ? variable->getInit()
                       : function && function->doesThisDeclarationHaveABody() ? function->getBody()
                                                                              : nullptr;
    // A variable may have the kernel's name.
    const auto addNamesake = [&](const VarDecl *other, SourceLocation location) {
      if (other && other->getDeclName() == kernel.getDeclName())
        names.insert(location);
    };
    for (const ParmVarDecl *parameter :
         function ? function->parameters() : ArrayRef<ParmVarDecl *>())
      addNamesake(parameter, parameter->getLocation());
    forEachVariable(code, [&](const VarDecl *own) { addNamesake(own, own->getLocation()); });
    forEach<DeclRefExpr>(code, [&](const DeclRefExpr *use) {
      addNamesake(variableNamedBy(use), use->getLocation());
    });
    forEach<CUDAKernelCallExpr>(code, [&](const CUDAKernelCallExpr *launch) {
      if (launch->containsErrors() || !isSameCode(launch->getDirectCallee(), kernel))
        return;
      forEach<DeclRefExpr>(launch->getCallee(),
                           [&](const DeclRefExpr *name) { names.insert(name->getLocation()); });
      launched.insert(launch->getDirectCallee()->getDefinition());
      launches.threads = launches.threads.orElse(reader.volumeOf(launch->getConfig()->getArg(1)));
      launches.bytes = launches.bytes.orElse(reader.amountOf(launch->getConfig()->getArg(2)));
    });
  }
  launches.areAll = !launched.empty() && !unit.isNamedElsewhere(kernel, names) &&
                    launched.size() == unit.instancesOf(kernel).size() &&
                    !unit.parsed().hasUnreadCode && !unit.mayHaveUnseenCallers(kernel) &&
                    (!kernel.isExternallyVisible() || isWholeProgram(unit));
  return launches;
}

} // namespace

void learnFromLaunches(const Unit &unit, const FunctionDecl &function, Settings &settings) {
  const std::vector<const FunctionDecl *> kernels = kernelsReaching(unit, function);
  Launches all{.areAll = !kernels.empty() && (isKernel(function) || !unit.isShared())};
  for (const FunctionDecl *kernel : kernels) {
    const Launches own = launchesOf(unit, *kernel);
    all = {all.threads.orElse(own.threads), all.bytes.orElse(own.bytes), all.areAll && own.areAll};
  }
  if (all.areAll && all.threads.most < settings.maxWorkGroupSize)
    settings.maxWorkGroupSize = {
        static_cast<unsigned>(std::max<std::int64_t>(1, all.threads.most))};
  const std::int64_t usual =
      all.areAll && all.threads.most < Unlimited ? all.threads.most : all.threads.seen;
  if (!settings.observedWorkGroupSize && usual > 0 && usual <= settings.maxWorkGroupSize)
    settings.observedWorkGroupSize = {static_cast<unsigned>(usual), 1, 1};
  if (!settings.localArgumentBytes && (all.areAll || all.bytes.most == Unlimited) &&
      all.bytes.most > 0)
    settings.localArgumentBytes = std::min<std::int64_t>(all.bytes.most, settings.localBytes);
  else if (!settings.localArgumentBytes && all.areAll)
    settings.localArgumentBytes = 0;
  else if (!settings.localArgumentBytes)
    settings.localBytes -= std::min<std::int64_t>(all.bytes.most, settings.localBytes);
}

} // namespace unspill
