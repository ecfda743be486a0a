// Names the group id where a kernel computes it, so that the compiler sees that it is uniform.
//
//   all + get_global_id(0) / get_local_size(0) * 64     =>     all + get_group_id(0) * 64
#include "rules/GroupRules.h"

#include "analysis/values/Constants.h"
#include "analysis/memory/Kernel.h"
#include "analysis/memory/Variables.h"
#include "source/text/Suppression.h"
#include "steps/group/GroupCode.h"
#include "steps/emit/Guard.h"

#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {
namespace {

constexpr const char *Name = "group-index";

struct Query {
  std::int64_t dimension;
  /// Whether the value passes through a 32-bit type.
  bool narrows = false;
};

/// Sees through integer conversions and variables that keep their first value.
std::optional<Query> asQuery(const Unit &unit, const Expr *expr, StringRef builtin) {
  bool narrows = false;
  while (expr && expr->getType()->isIntegerType() && !hasConfigurableType(unit, expr) &&
         !unit.ast().isPromotableIntegerType(expr->getType())) {
    narrows |= unit.ast().getIntWidth(expr->getType()) < 64;
    expr = expr->IgnoreParens();
    if (const auto *call = dyn_cast<CallExpr>(expr)) {
      const auto dimension =
          builtinCalledBy(call) == builtin ? fixedValue(unit, call->getArg(0)) : std::nullopt;
      return dimension && *dimension < 3 ? std::optional(Query{*dimension, narrows}) : std::nullopt;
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
        op->getOpcode() == BO_Div ? asQuery(unit, op->getLHS(), "get_global_id") : std::nullopt;
    if (!id || hasConfigurableType(unit, op) ||
        isSuppressed(unit.text().str(), unit.offset(op->getOperatorLoc()), Name))
      return;
    const auto size = asQuery(unit, op->getRHS(), "get_local_size");
    if (!size) {
      const GroupSize required = requiredGroupSize(unit, function).fixed();
      if (!required || fixedValue(unit, op->getRHS()) != (*required)[id->dimension] ||
          checkOnlyLaunched(unit, function))
        return;
    } else if (size->dimension != id->dimension) {
      return;
    }
    std::vector<Text> tests;
    const auto require = [&](const char *format) {
      tests.emplace_back(llvm::formatv(format, id->dimension).str());
    };
    if (!settings.zeroOffset)
      require("get_global_offset({0}) == 0");
    if (size && !settings.fullGroups)
      require("get_num_groups({0}) * get_local_size({0}) == get_global_size({0})");
    if (id->narrows)
      require("get_global_size({0}) <= INT_MAX");
    quotients.push_back({op, id->dimension, join(tests, " && ").str().str()});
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
                         {quotients.front().test, Precedence::LogicalAnd});
}

Outcome replaceKnown(Edits &edits, const Settings &settings) {
  for (const Quotient &quotient : findQuotients(edits.unit, edits.function, settings)) {
    if (!isUnderItsTest(edits.unit, quotient))
      continue;
    const Expression id{"get_group_id(" + std::to_string(quotient.dimension) + ")"};
    const QualType type = quotient.expr->getType();
    const bool isSize =
        edits.unit.ast().hasSameUnqualifiedType(type, edits.unit.ast().getSizeType());
    edits.replace(quotient.expr, isSize ? id : converted(typeNameOf(type), id));
  }
  return std::nullopt;
}

} // namespace

void replaceGroupIndex(Site &site) {
  if (!site.isEnabled(Name))
    return;
  const Unit &unit = site.unit;
  const Settings &settings = site.settings;
  const std::vector<Quotient> quotients = findQuotients(unit, site.function, settings);
  if (quotients.empty())
    return;
  const auto known = llvm::find_if(
      quotients, [&](const Quotient &quotient) { return isUnderItsTest(unit, quotient); });
  const bool needsGuard = known == quotients.end();
  const Expr *expr = (needsGuard ? quotients.front() : *known).expr;
  const Subject subject{
      Name, {unit.place(expr), unit.quote(expr) + " hides from the compiler that it is uniform"}};
  if (needsGuard && !settings.force && !settings.guardGroupIndex)
    return site.refuse(subject,
                       {unit.place(expr),
                        "it is the group id only if " + quotients.front().test +
                            ", and a second copy of the code does not pay on this target",
                        "use get_group_id, or state 'zero-global-offset' and 'full-work-groups'"});
  Transaction transaction = site.begin();
  Outcome outcome;
  if (needsGuard)
    outcome = transaction.step([&](Edits &edits) { return guardFirst(edits, settings); });
  if (!outcome)
    outcome = transaction.step([&](Edits &edits) { return replaceKnown(edits, settings); });
  site.conclude(transaction, outcome, subject);
}

} // namespace unspill
