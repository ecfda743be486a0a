#include "analysis/cost/Workload.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Spaces.h"
#include "analysis/values/Ranges.h"

#include <cmath>

using namespace clang;

namespace unspill {
namespace {

double lanesOf(QualType type) {
  const auto *vector = type->getAs<VectorType>();
  return vector ? vector->getNumElements() : 1;
}

double costOfBuiltin(const Builtin &builtin, const Settings &settings) {
  return builtin.kind == Builtin::Launch ? 0 : builtin.isCheap ? 1 : settings.callCost;
}

} // namespace

double Workload::estimateTrips(const Stmt *statement) {
  const Loop loop(statement);
  Pins pins;
  if (loop.condition && pinnedValue(unit, loop.condition, pins) == 0)
    return loop.testsFirst() ? 0 : 1;
  double trips = assumedTrips;
  for (const Expr *test : operandsOf(loop.condition, BO_LAnd)) {
    const auto bound = boundOf(unit, loop, test, Purpose::Estimate);
    if (!bound || !bound->counter.start)
      continue;
    const double step = std::abs(bound->counter.step);
    const auto distance = distanceOf(unit, *bound);
    if (const auto value = distance ? pinnedValue(unit, *distance, pins) : std::nullopt)
      return std::max(0.0, std::ceil(*value / step));
    const Interval span = rangeOf(unit, bound->counter.start).hull(rangeOf(unit, bound->limit));
    trips = std::min(trips, std::max(1.0, span.count() / step / 2));
  }
  // A loop that walks an array is no longer than the array, and is taken to use most of it.
  for (const Counter &counter : countersOf(unit, loop))
    forEach<ArraySubscriptExpr>(statement, [&](const ArraySubscriptExpr *subscript) {
      const Expr *array = aggregateOf(subscript);
      const auto *type = array ? unit.ast().getAsConstantArrayType(array->getType()) : nullptr;
      const auto index = type ? affineOf(unit, subscript->getIdx()) : std::nullopt;
      if (index && index->factorOf(counter.variable) != 0)
        trips = std::min(trips, std::max(1.0, 0.75 * type->getZExtSize()));
    });
  return trips;
}

double Workload::trips(const Stmt *loop) {
  if (const auto known = knownTrips.find(loop); known != knownTrips.end())
    return known->second;
  const double estimate = estimateTrips(loop);
  return knownTrips[loop] = estimate;
}

double Workload::shareInBlock(const CompoundStmt *block, const Stmt *child) {
  if (!knownShares.contains(child)) {
    double left = 1;
    for (const Stmt *statement : block->body()) {
      knownShares[statement] = left;
      const auto *branch = dyn_cast<IfStmt>(statement);
      const Stmt *last = branch ? branch->getThen() : nullptr;
      if (const auto *arm = dyn_cast_or_null<CompoundStmt>(last))
        last = arm->body_back();
      if (isa_and_nonnull<ContinueStmt>(last))
        left *= 1 - share(branch, branch->getThen());
    }
  }
  return knownShares.lookup(child);
}

double Workload::share(const Stmt *parent, const Stmt *child) {
  if (isLoop(parent))
    return child == Loop(parent).init ? 1 : trips(parent);
  if (const auto *block = dyn_cast<CompoundStmt>(parent))
    return shareInBlock(block, child);
  // Both arms of a ?: are evaluated, and a select picks one.
  if (!isa<IfStmt, SwitchStmt>(parent) || child == *parent->child_begin())
    return 1;
  Pins pins;
  const auto *branch = dyn_cast<IfStmt>(parent);
  if (const auto taken = branch ? pinnedValue(unit, branch->getCond(), pins) : std::nullopt)
    return (*taken != 0) == (child == branch->getThen());
  return 0.5;
}

double Workload::executions(const Stmt *node) {
  double count = 1;
  for (const Stmt *parent; (parent = unit.parent(node)); node = parent)
    count *= share(parent, node);
  return count;
}

double Workload::work(const Stmt *node) {
  double total = 0;
  for (const Stmt *child : node->children())
    if (child && !isa<UnaryExprOrTypeTraitExpr>(node))
      total += share(node, child) * work(child);
  const auto *expr = dyn_cast<Expr>(node);
  if (!expr)
    return total;
  if (const auto *call = dyn_cast<CallExpr>(node)) {
    const FunctionDecl *callee = definitionCalledBy(call);
    if (!callee)
      return total + costOfBuiltin(builtinOf(call).value_or(Builtin{.isCheap = isOpaqueCall(call)}),
                                   settings) *
                         lanesOf(call->getType());
    if (knownWork.try_emplace(callee, 0).second) {
      const double inner = work(callee->getBody());
      knownWork[callee] = inner;
    }
    return total + knownWork[callee];
  }
  if (const auto *op = dyn_cast<BinaryOperator>(node);
      op && op->getOpcode() != BO_Assign && !op->isCommaOp()) {
    const bool divides =
        llvm::is_contained({BO_Div, BO_Rem, BO_DivAssign, BO_RemAssign}, op->getOpcode()) &&
        !op->getRHS()->isEvaluatable(unit.ast());
    return total + (divides ? settings.divisionCost : 1) * lanesOf(op->getType());
  }
  const auto *unary = dyn_cast<UnaryOperator>(node);
  if (isa<ArraySubscriptExpr>(node) || (unary && unary->getOpcode() == UO_Deref)) {
    return total + (spaceOf(unit, expr) == Space::Private ? 0 : settings.memoryCost);
  }
  return total + (unary || isa<ConditionalOperator>(node) ? lanesOf(expr->getType()) : 0);
}

} // namespace unspill
