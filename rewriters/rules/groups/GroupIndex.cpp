// Names the group id where a kernel computes it, so that the compiler sees that it is uniform.
//
//   all + get_global_id(0) / get_local_size(0) * 64     =>     all + get_group_id(0) * 64
#include "rules/Rule.h"

#include "analysis/memory/Effects.h"
#include "analysis/memory/Kernel.h"
#include "analysis/values/Constants.h"
#include "source/text/Suppression.h"
#include "steps/emit/Guard.h"
#include "steps/group/GroupCode.h"

#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {
namespace {

constexpr const char *Name = "group-index";

struct Answer {
  std::int64_t dimension;
  /// Whether the value passes through a 32-bit type.
  bool narrows = false;
};

/// Sees through integer conversions and variables that keep their first value.
std::optional<Answer> asAnswer(const Unit &unit, const Expr *expr, Query query) {
  bool narrows = false;
  while (expr && expr->getType()->isIntegerType() && !hasGenericType(unit, expr) &&
         !unit.ast().isPromotableIntegerType(expr->getType())) {
    narrows |= unit.ast().getIntWidth(expr->getType()) < 64;
    expr = expr->IgnoreParens();
    if (const auto *call = dyn_cast<CallExpr>(expr)) {
      const auto dimension = builtinOf(call).value_or(Builtin{}).query == query
                                 ? fixedValue(unit, call->getArg(0))
                                 : std::nullopt;
      return dimension && *dimension < 3 ? std::optional(Answer{*dimension, narrows})
                                         : std::nullopt;
    }
    if (const auto *conversion = dyn_cast<CastExpr>(expr)) {
      expr = conversion->getSubExpr();
      continue;
    }
    const VarDecl *variable = variableNamedBy(expr);
    expr =
        variable && !findUse(variable->getInit(), variable) ? onlyValueOf(unit, variable) : nullptr;
  }
  return std::nullopt;
}

struct Quotient {
  const BinaryOperator *expr;
  std::int64_t dimension;
  /// When it is the group id; uniform, and empty if the settings say that it always is.
  std::string test;
};

std::vector<Quotient> findQuotients(const Unit &unit, const FunctionDecl &function,
                                    const Settings &settings) {
  std::vector<Quotient> quotients;
  forEach<BinaryOperator>(function.getBody(), [&](const BinaryOperator *op) {
    const auto id =
        op->getOpcode() == BO_Div ? asAnswer(unit, op->getLHS(), Query::GlobalId) : std::nullopt;
    if (!id || hasGenericType(unit, op) ||
        isSuppressed(unit.text().str(), unit.offset(op->getOperatorLoc()), Name))
      return;
    const auto size = asAnswer(unit, op->getRHS(), Query::LocalSize);
    if (!size) {
      const GroupSize required = requiredGroupSize(unit, function).fixed();
      if (!required || fixedValue(unit, op->getRHS()) != (*required)[id->dimension] ||
          checkOnlyLaunched(unit, function))
        return;
    } else if (size->dimension != id->dimension) {
      return;
    }
    const Language &language = languageOf(unit);
    const auto ask = [&](Query query) { return language.ask(query, id->dimension); };
    if (!settings.zeroOffset && !language.has(Feature::GlobalOffset, unit.ast()))
      return;
    Expression test;
    if (!settings.zeroOffset)
      test = binary(ask(Query::GlobalOffset), BO_EQ, number(0));
    if (size && !settings.fullGroups)
      test = joined(test, BO_LAnd,
                    binary(binary(ask(Query::GroupCount), BO_Mul, ask(Query::LocalSize)), BO_EQ,
                           ask(Query::GlobalSize)));
    if (id->narrows)
      test = joined(test, BO_LAnd, binary(ask(Query::GlobalSize), BO_LE, {"INT_MAX"}));
    quotients.push_back({op, id->dimension, test.text.str().str()});
  });
  return quotients;
}

bool isUnderItsTest(const Unit &unit, const Quotient &quotient) {
  for (const Stmt *outer = quotient.expr; outer; outer = unit.parent(outer))
    if (const auto *branch = dyn_cast<IfStmt>(outer);
        branch && unit.encloses(branch->getThen(), quotient.expr)) {
      const Range test = unit.extent(branch->getCond()->getSourceRange());
      if (unit.text().str().slice(test.begin, test.end) == quotient.test)
        return true;
    }
  return quotient.test.empty();
}

/// The compiler knows that the value is uniform only within the branch, so that takes in the rest
/// of the block.
Outcome guardFirst(Edits &edits, const Settings &settings) {
  const Unit &unit = edits.unit;
  const auto quotients = findQuotients(unit, edits.function, settings);
  if (quotients.empty())
    return std::nullopt;
  const Stmt *first = unit.statementOf(quotients.front().expr);
  const auto *block = dyn_cast<CompoundStmt>(unit.parent(first));
  return guardStatements(edits, first, block ? block->body_back() : first,
                         {{quotients.front().test, Precedence::LogicalAnd}, /*isRunTime=*/true});
}

Outcome replaceKnown(Edits &edits, const Settings &settings) {
  for (const Quotient &quotient : findQuotients(edits.unit, edits.function, settings)) {
    if (!isUnderItsTest(edits.unit, quotient))
      continue;
    const Expression id = languageOf(edits.unit).ask(Query::GroupId, quotient.dimension);
    const QualType type = quotient.expr->getType();
    const bool isSize =
        edits.unit.ast().hasSameUnqualifiedType(type, edits.unit.ast().getSizeType());
    edits.replace(quotient.expr, isSize ? id : converted(spell(edits.unit, type), id));
  }
  return std::nullopt;
}

} // namespace

std::vector<Proposal> replaceGroupIndex(const Site &site) {
  if (!site.isEnabled(Name))
    return {};
  const Unit &unit = site.unit;
  const Settings &settings = site.settings;
  const std::vector<Quotient> quotients = findQuotients(unit, site.function, settings);
  if (quotients.empty())
    return {};
  const auto known = llvm::find_if(
      quotients, [&](const Quotient &quotient) { return isUnderItsTest(unit, quotient); });
  const bool needsGuard = known == quotients.end();
  const Expr *expr = (needsGuard ? quotients.front() : *known).expr;
  Proposal proposal{
      {Name, {unit.place(expr), unit.quote(expr) + " hides from the compiler that it is uniform"}},
      byRecipe([&settings, needsGuard](Transaction &transaction) {
        if (needsGuard)
          if (auto refusal =
                  transaction.step([&](Edits &edits) { return guardFirst(edits, settings); }))
            return refusal;
        return transaction.step([&](Edits &edits) { return replaceKnown(edits, settings); });
      })};
  if (needsGuard && !settings.guardGroupIndex)
    proposal.doubt =
        Refusal{unit.place(expr),
                "it is the group id only if " + quotients.front().test +
                    ", and a second copy of the code does not pay on this target",
                "use get_group_id, or state 'zero-global-offset' and 'full-work-groups'"};
  return {proposal};
}

} // namespace unspill
