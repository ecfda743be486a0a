#include "analysis/uniformity/UniformLoads.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Pointers.h"
#include "analysis/memory/Spaces.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

const Stmt *loopAround(const Unit &unit, const Stmt *node) {
  do
    node = unit.parent(node);
  while (node && !isLoop(node));
  return node;
}

/// Whether `node` is a case of a switch that lies outside `region`.
bool isEntryInto(const Unit &unit, const Stmt *node, const Stmt *region) {
  if (!isa<SwitchCase>(node))
    return false;
  while (!isa<SwitchStmt>(node))
    node = unit.parent(node);
  return !unit.encloses(region, node);
}

/// Whether a build option sets the type of the value, as opposed to a number in it.
bool hasGenericElement(const Unit &unit, const Expr *load) {
  return hasGenericLayout(unit, load->getType()) || findNode<Expr>(load, [&](const Expr *part) {
           if (const auto *conversion = dyn_cast<ExplicitCastExpr>(part))
             return unit.isGeneric(conversion->getTypeInfoAsWritten()->getTypeLoc());
           return isa<DeclRefExpr>(part) && variableNamedBy(part) &&
                  hasGenericType(unit, variableNamedBy(part));
         });
}

Refusal mayBeAnything(const Unit &unit, const Expr *option) {
  const std::string name = unit.optionAt(option)->name.str();
  return {unit.place(option),
          "another build may make '" + name + "' something other than a constant",
          "say that none does, with 'enum { " + name + "_is_constant = " + name +
              " };' or with all-builds-listed"};
}

/// The code that may run between the start of a statement and a load in its head.
SmallVector<const Stmt *> partsBeforeLoad(const Stmt *statement) {
  const auto *assignment = dyn_cast<BinaryOperator>(statement);
  if (assignment && assignment->isAssignmentOp())
    return {assignment->getLHS(), assignment->getRHS()};
  return {headOf(statement)};
}

} // namespace

const Stmt *headOf(const Stmt *statement) {
  return isa<IfStmt, SwitchStmt>(statement) ? *statement->child_begin() : statement;
}

std::vector<Load> UniformLoads::all() const {
  std::vector<Load> loads;
  // What only an option keeps from being uniform is listed too, for its refusal.
  std::optional<Uniformity> hoped;
  if (findUnknownOption(unit, kernel.getBody()))
    hoped.emplace(unit, kernel, std::nullopt, Purpose::Estimate);
  forEach(kernel.getBody(), [&](const Stmt *node) {
    const auto load = loadAt(unit, node);
    if (!load || !load->pointer || load->expr->getType()->isPointerType() ||
        !(uniformity.isUniform(load->expr) || (hoped && hoped->isUniform(load->expr))))
      return;
    const Stmt *statement = unit.statementOf(node);
    if (!storesToLocal(unit, statement) && !isLoop(statement->stripLabelLikeStatements()))
      loads.push_back(*load);
  });
  return loads;
}

bool UniformLoads::areSame(const Load &left, const Load &right) const {
  llvm::FoldingSetNodeID leftId, rightId;
  left.expr->Profile(leftId, unit.ast(), /*Canonical=*/false);
  right.expr->Profile(rightId, unit.ast(), /*Canonical=*/false);
  if (leftId != rightId)
    return false;
  const auto text = [&](const Load &load) {
    const auto range = unit.spelled(load.expr->getSourceRange());
    return range ? unit.text().str().slice(range->begin, range->end) : StringRef();
  };
  return (!text(left).empty() && text(left) == text(right)) ||
         (!hasGenericType(unit, left.expr) && !hasGenericType(unit, right.expr));
}

Outcome UniformLoads::traceVariable(Hoist &hoist, Region region, const DeclRefExpr *name) const {
  const auto *variable = dyn_cast<VarDecl>(name->getDecl());
  if (!variable)
    return std::nullopt;
  const auto refuse = [&](const std::string &what) {
    return Refusal{unit.place(name), "the address depends on " + quote(variable) + ", " + what};
  };
  const bool isInside = llvm::any_of(
      region, [&](const Stmt *statement) { return isDeclaredIn(unit, variable, statement); });
  if (!isPrivate(variable) && !variable->getType()->isReferenceType() && !isInside &&
      spaceOf(variable) != Space::Local)
    return std::nullopt;
  if (!isPlain(unit, variable))
    return refuse("which may change unseen");
  for (Hoist::Level &level : hoist.levels)
    if (level.loop.counter == variable) {
      if (!unit.encloses(level.loop.statement->getBody(), name))
        return refuse("which the loop changes");
      level.indexes = true;
      return std::nullopt;
    }
  if (llvm::is_contained(hoist.definitions, variable))
    return std::nullopt;
  if (!isInside) {
    hoist.inputs.push_back(variable);
    const auto writes = [&](const Stmt *part) { return !writesIn(unit, variable, part).empty(); };
    return llvm::any_of(region, writes) ? Outcome(refuse("which the loop changes")) : std::nullopt;
  }
  const Expr *value = onlyValueOf(unit, variable);
  if (!value || findUse(value, variable))
    return refuse("which the loop changes");
  Outcome refusal = traceExpression(hoist, region, value);
  hoist.definitions.push_back(variable);
  return refusal;
}

Outcome UniformLoads::traceExpression(Hoist &hoist, Region region, const Expr *expr) const {
  Outcome refusal;
  findNode<Expr>(expr, [&](const Expr *part) {
    const auto *call = dyn_cast<CallExpr>(part);
    if (const auto read = loadAt(unit, part))
      hoist.reads.push_back(*read);
    else if (const auto *name = dyn_cast<DeclRefExpr>(part))
      refusal = traceVariable(hoist, region, name);
    else if (storedBy(part) || isa<StmtExpr>(part) ||
             (call && builtinOf(call).value_or(Builtin{}).readsMemory()) ||
             (part->isLValue() && spaceOf(unit, part) == Space::Local) ||
             isa<CXXConstructExpr>(part) ||
             (part->isLValue() &&
              llvm::is_contained({Space::Private, Space::Generic}, spaceOf(unit, part)) &&
              !rootOfLValue(part).variable &&
              (rootOfLValue(part).pointer || unit.ast().getLangOpts().CPlusPlus)))
      refusal = Refusal{unit.place(part), unit.quote(part) + " cannot be evaluated ahead of time"};
    return refusal.has_value();
  });
  return refusal;
}

Outcome UniformLoads::trace(Hoist &hoist, Region region) const {
  hoist.reads = {hoist.load};
  if (auto refusal = traceExpression(hoist, region, hoist.load.expr))
    return refusal;
  for (const Hoist::Level &level : hoist.levels)
    for (const Expr *bound : {level.loop.start, level.loop.limit}) {
      const bool isOutermost = &level == &hoist.levels.front();
      if (!isInvariant(unit, bound, region.front()) || (!isOutermost && !isHarmless(unit, bound)))
        return Refusal{unit.place(bound),
                       "the bound " + unit.quote(bound) + " is not known before the loop"};
      if (hasGenericElement(unit, bound))
        return Refusal{unit.place(bound),
                       "the type of " + unit.quote(bound) + " depends on build options"};
      if (auto refusal = traceExpression(hoist, region, bound))
        return refusal;
    }
  for (const Stmt *statement : region) {
    for (const Load &read : hoist.reads)
      if (auto refusal = checkUnchanged(unit, read, statement, kernel))
        return refusal;
    if (const Stmt *obstacle = findNode(statement, [&](const Stmt *node) {
          const auto *declaration = dyn_cast<DeclStmt>(node);
          return isa<LabelStmt, CXXForRangeStmt>(node) || isEntryInto(unit, node, statement) ||
                 (declaration && !llvm::all_of(declaration->decls(), llvm::IsaPred<VarDecl>));
        }))
      return Refusal{unit.place(obstacle), "a load cannot be moved above a label or a type"};
  }
  if (hasGenericElement(unit, hoist.load.expr))
    return Refusal{unit.place(hoist.load.expr),
                   "the type of " + unit.quote(hoist.load.expr) + " depends on build options"};
  return std::nullopt;
}

/// Refuses unless the group makes every iteration together, each as far as `inner`.
Outcome UniformLoads::checkRunsWhole(const CountedLoop &loop, const Stmt *inner) const {
  const Jumps jumps = jumpsOf(unit, Loop(loop.statement));
  if (jumps.leavesEarly())
    return Refusal{unit.place(jumps.breaks.empty() ? jumps.escapes.front() : jumps.breaks.front()),
                   "the loop can leave early here, so loading ahead could read past the data"};
  for (const Stmt *jump : llvm::concat<const Stmt *const>(jumps.continues, jumps.skips))
    if (!precedes(unit, inner, jump))
      return Refusal{unit.place(jump), "an iteration can skip the load here"};
  if (!uniformity.isUniform(loop.limit))
    return Refusal{unit.place(loop.limit), "work-items disagree on " + unit.quote(loop.limit)};
  return std::nullopt;
}

std::vector<Hoist> UniformLoads::hoistsOf(const Load &load, Outcome &stop) const {
  std::vector<Hoist> hoists;
  const Stmt *statement = unit.statementOf(load.expr);
  for (const Stmt *outer = unit.parent(statement); outer; outer = unit.parent(outer))
    if (isa<Expr>(outer))
      return hoists;
  if (!isUnconditionalIn(unit, load.expr, statement))
    return hoists;
  if (!uniformity.isUniform(load.expr)) {
    const Expr *option = findUnknownOption(unit, load.expr);
    stop = mayBeAnything(unit, option ? option : findUnknownOption(unit, kernel.getBody()));
    return hoists;
  }
  if (Hoist alone{load, statement}; !trace(alone, partsBeforeLoad(statement)))
    hoists.push_back(std::move(alone));

  std::vector<Hoist::Level> levels;
  for (const Stmt *inner = load.expr, *outer; (outer = loopAround(unit, inner)); inner = outer) {
    if (!isUnconditionalIn(unit, inner, Loop(outer).body))
      break;
    const auto loop = asCountedLoop(unit, outer);
    if (!loop) {
      stop = Refusal{unit.place(outer), "the iterations of this loop are not known before it runs",
                     "write it as 'for (int i = start; i < limit; i++)'"};
      if (const Expr *option = findUnknownOption(unit, Loop(outer).condition))
        stop = mayBeAnything(unit, option);
      break;
    }
    if (loop->maxTrips == 0 || !uniformity.isUniform(loop->start))
      break;
    levels.insert(levels.begin(), {*loop});
    Hoist hoist{load, unit.statementOf(outer), levels};
    stop = checkRunsWhole(*loop, inner);
    stop = stop ? stop : trace(hoist, hoist.anchor);
    if (stop)
      break;
    hoists.push_back(std::move(hoist));
  }
  return hoists;
}

std::optional<Hoist> UniformLoads::hoistAbove(const Hoist &hoist, const Stmt *first) const {
  if (!hoist.levels.empty() || unit.parent(first) != unit.parent(hoist.anchor))
    return std::nullopt;
  SmallVector<const Stmt *> region{first};
  while (region.back() != hoist.anchor) {
    const Stmt *next = statementAfter(unit, region.back());
    if (!next || isa<SwitchCase>(next) || findNode(region.back(), [](const Stmt *node) {
          return isa<ReturnStmt, BreakStmt, ContinueStmt, GotoStmt>(node);
        }))
      return std::nullopt;
    region.push_back(next);
  }
  region.append(partsBeforeLoad(region.pop_back_val()));
  Hoist result{hoist.load, first};
  return trace(result, region) ? std::nullopt : std::optional(std::move(result));
}

} // namespace unspill
