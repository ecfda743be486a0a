#include "steps/expose/InlineCalls.h"

#include "analysis/loops/Loops.h"
#include "analysis/memory/Effects.h"
#include "analysis/memory/Footprint.h"
#include "source/text/Style.h"
#include "steps/emit/Declarators.h"
#include "steps/emit/Sequence.h"
#include "steps/expose/InlineBody.h"

#include <clang/AST/StmtCXX.h>

using namespace clang;

namespace unspill {
namespace {

using Wanted = llvm::function_ref<bool(const CallExpr *)>;

/// The first wanted call that the statement itself evaluates, not one of its sub-statements.
const CallExpr *firstCall(const Unit &unit, const Stmt *node, Wanted wanted) {
  if (isa<UnaryExprOrTypeTraitExpr>(node))
    return nullptr;
  for (const Stmt *child : inEvaluationOrder(node))
    if (const CallExpr *call = unit.isStatement(child) ? nullptr : firstCall(unit, child, wanted))
      return call;
  const auto *call = dyn_cast<CallExpr>(node);
  return call && wanted(call) ? call : nullptr;
}

/// Evaluates the operand into a variable ahead of its statement.
Outcome evaluateFirst(Edits &edits, const Stmt *operand, const Stmt *statement) {
  const Unit &unit = edits.unit;
  const auto *value = dyn_cast<Expr>(operand);
  if (!value || value->isGLValue() ||
      !(value->getType()->isArithmeticType() || value->getType()->isVectorType()) ||
      isContractible(value) || hasGenericType(unit, value))
    return Refusal{unit.place(operand), "this must be evaluated before the call that follows it",
                   "make the call in a statement of its own"};
  value = value->IgnoreImpCasts();
  const std::string name = edits.freshName("operand");
  const Text code = "const " + nameOf(unit, value->getType()) + " " + name + " = " +
                    edits.take(value).argument() + ";";
  edits.replace(value, {name});
  edits.insertBefore(statement, code);
  return std::nullopt;
}

/// Turns a ?:, && or || into an if statement that sets a new variable.
Outcome lowerBranch(Edits &edits, const Expr *branch, const Stmt *statement) {
  const Unit &unit = edits.unit;
  const Style &style = unit.style();
  const auto *choice = dyn_cast<ConditionalOperator>(branch);
  const auto *logical = dyn_cast<BinaryOperator>(branch);
  const Expr *test = choice ? choice->getCond() : logical ? logical->getLHS() : nullptr;
  if (!test || !test->getType()->isScalarType() || branch->getType()->isVoidType() ||
      branch->isGLValue() ||
      (choice && (branch->getType()->hasFloatingRepresentation() && isContractible(branch))))
    return Refusal{unit.place(branch),
                   "this call is made only under a condition within an expression",
                   "make the call in a statement of its own"};
  const std::string name = edits.freshName(choice ? "chosen" : "holds");
  Text code;
  if (choice) {
    const auto *assignment = dyn_cast<BinaryOperator>(unit.user(branch));
    const bool isWhole =
        assignment == statement && !hasGenericType(unit, branch) &&
        assignment->getOpcode() == BO_Assign && variableNamedBy(assignment->getLHS()) &&
        llvm::all_of(llvm::drop_begin(choice->children()), [&](const Stmt *arm) {
          return unit.ast().hasSameUnqualifiedType(cast<Expr>(arm)->IgnoreImpCasts()->getType(),
                                                   choice->getType());
        });
    const Text target = isWhole ? edits.copy(assignment->getLHS()).text : Text(name);
    const auto set = [&](const Expr *value) {
      return target + " = " + edits.take(value).argument() + ";";
    };
    code = style.branch(edits.take(test).text, set(choice->getTrueExpr()),
                        set(choice->getFalseExpr()));
    if (isWhole) {
      edits.replaceStatement(statement, code);
      return std::nullopt;
    }
    if (hasGenericType(unit, branch))
      return Refusal{unit.place(branch), "build options can change the type of this expression"};
    code = lines({(branch->getType()->isArithmeticType() ? nameOf(unit, branch->getType())
                                                         : spell(unit, branch->getType())) +
                      " " + name + ";",
                  code});
  } else {
    const auto truth = [&](const Expr *value) {
      const Expression taken = edits.take(value);
      return (value->isKnownToHaveBooleanValue() ? taken : binary(taken, BO_NE, number(0)))
                 .argument() +
             ";";
    };
    code = lines({nameOf(unit, branch->getType()) + " " + name + " = " + truth(test),
                  style.branch(logical->getOpcode() == BO_LAnd ? name : "!" + name,
                               name + " = " + truth(logical->getRHS()))});
  }
  edits.replace(branch, {name});
  edits.insertBefore(statement, code);
  return std::nullopt;
}

/// Moves a loop's condition, or its initialisation, to where statements can go.
Outcome openLoop(Edits &edits, const CallExpr *call, const Loop &loop, const Stmt *statement) {
  const Unit &unit = edits.unit;
  const Style &style = unit.style();
  const bool inInit = loop.init && unit.encloses(loop.init, call);
  if (!inInit && (!loop.testsFirst() || !unit.encloses(loop.condition, call)))
    return Refusal{unit.place(call), "this call is made between the iterations of a loop",
                   "make the call in the loop's body"};
  const Text init = loop.init ? edits.takeStatement(loop.init) : ";";
  const Text increment = loop.increment ? " " + edits.take(loop.increment).text : Text();
  const Expression condition = loop.condition ? edits.take(loop.condition) : Expression{};
  if (inInit) {
    const Text header = style.header("for", "; " + condition.text + ";" + increment);
    edits.replaceStatement(
        statement, style.block({}, lines({init, style.block(header, edits.takeBody(loop.body))})));
  } else {
    const Text exit = style.under(style.header("if", negated(condition).text), "break;");
    edits.replaceStatement(statement, style.block(style.header("for", init + ";" + increment),
                                                  lines({exit, edits.takeStatement(loop.body)})));
  }
  return std::nullopt;
}

Outcome inlineFrom(Edits &edits, const CallExpr *call) {
  const Unit &unit = edits.unit;
  if (auto refusal = checkInlinable(unit, call))
    return refusal;
  if (inlineAsExpression(edits, call))
    return std::nullopt;
  const Stmt *statement = unit.statementOf(call);
  const Stmt *bare =
      isa<AttributedStmt>(statement) ? statement->stripLabelLikeStatements() : statement;
  if (isa<CXXForRangeStmt>(bare))
    return Refusal{unit.place(call), "this call is made in the header of a loop",
                   "make the call in a statement of its own"};
  if (isLoop(bare))
    return openLoop(edits, call, Loop(bare), statement);
  if (const auto *declaration = dyn_cast<DeclStmt>(statement);
      declaration && !declaration->isSingleDecl())
    return separateDeclarators(edits, declaration);

  const Expr *part = call;
  while (!isUnconditionalIn(unit, part, statement))
    part = cast<Expr>(unit.parent(part));
  if (const Stmt *overtaken = findOvertaken(unit, part, statement))
    return evaluateFirst(edits, overtaken, statement);
  if (part != call)
    return lowerBranch(edits, part, statement);

  const auto *whole = dyn_cast<Expr>(statement);
  const bool isAlone = whole && whole->IgnoreParenCasts() == call;
  if (!isAlone && call->getType()->isVoidType())
    return Refusal{unit.place(call), "this call is part of a larger expression",
                   "make the call in a statement of its own"};
  const std::string result =
      isAlone ? "" : edits.freshName(stemOf(*call->getDirectCallee()) + "_result");
  Text type, code;
  if (auto refusal = inlineBody(edits, call, result, type, code))
    return refusal;
  if (isAlone) {
    edits.replaceStatement(statement, code);
  } else {
    edits.replace(call, call->isGLValue() ? Expression{"*" + result, Precedence::Unary}
                                          : Expression{result});
    edits.insertBefore(statement,
                       lines({type + (call->isGLValue() ? "" : " ") + result + ";", code}));
  }
  return std::nullopt;
}

Outcome inlineWithin(Edits &edits, const Stmt *statement, Wanted wanted) {
  const CallExpr *call = firstCall(edits.unit, statement, wanted);
  // Editing a statement's own expressions may rewrite it whole, so what is inside it waits.
  if (call)
    return inlineFrom(edits, call);
  for (const Stmt *child : statement->children())
    if (child && edits.unit.isStatement(child))
      if (auto refusal = inlineWithin(edits, child, wanted))
        return refusal;
  return std::nullopt;
}

} // namespace

Outcome inlineCalls(Edits &edits, Wanted wanted) {
  return inlineWithin(edits, edits.function.getBody(), wanted);
}

} // namespace unspill
