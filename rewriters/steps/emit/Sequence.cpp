#include "steps/emit/Sequence.h"

#include "analysis/values/Constants.h"
#include "source/text/Style.h"

using namespace clang;

namespace unspill {
namespace {

using Visit = llvm::function_ref<Outcome(const Stmt *, Prelude &)>;

Outcome visitOwn(const Unit &unit, const Stmt *node, Prelude &prelude, Visit visit) {
  for (const Stmt *child : node->children())
    if (child && (isa<Expr>(node) || !unit.isStatement(child)))
      if (auto refusal = visitOwn(unit, child, prelude, visit))
        return refusal;
  return isa<Expr, DeclStmt>(node) ? visit(node, prelude) : std::nullopt;
}

Outcome visitStatement(Edits &edits, const Stmt *statement, Visit visit) {
  if (!isa<Expr, DeclStmt>(statement))
    for (const Stmt *child : statement->children())
      if (child && edits.unit.isStatement(child))
        if (auto refusal = visitStatement(edits, child, visit))
          return refusal;
  Prelude prelude{statement};
  if (auto refusal = visitOwn(edits.unit, statement, prelude, visit))
    return refusal;
  if (prelude.replacement)
    edits.replaceStatement(statement, lines({lines(prelude.code), *prelude.replacement}));
  else if (!prelude.code.empty())
    edits.insertBefore(statement, lines(prelude.code));
  return std::nullopt;
}

/// Whether nothing that the statement itself evaluates has an effect, but for a final assignment.
bool isCalm(const Unit &unit, const Stmt *statement) {
  if (const auto *declaration = dyn_cast<DeclStmt>(statement)) {
    const auto *variable =
        declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
    return variable && !variable->getType()->isArrayType() && isPure(unit, statement);
  }
  if (isa<IfStmt, SwitchStmt>(statement))
    return isPure(unit, *statement->child_begin());
  return isa<Expr, ReturnStmt>(statement) &&
         (storedBy(statement) || !isa<Expr>(statement) || isa<CallExpr>(statement)) &&
         llvm::all_of(statement->children(),
                      [&](const Stmt *child) { return isPure(unit, child); });
}

bool isDiscarded(const Unit &unit, const Stmt *expr) {
  const Stmt *user = unit.user(expr);
  if (const auto *comma = dyn_cast_or_null<BinaryOperator>(user); comma && comma->isCommaOp())
    return unit.encloses(comma->getLHS(), expr) || isDiscarded(unit, comma);
  const auto *loop = dyn_cast_or_null<ForStmt>(user);
  return unit.isStatement(expr) || (loop && !unit.encloses(loop->getCond(), expr));
}

} // namespace

Outcome rewriteExpressions(Edits &edits, Visit visit) {
  return visitStatement(edits, edits.function.getBody(), visit);
}

Outcome rewriteExpressions(Edits &edits, const Actions &actions) {
  return rewriteExpressions(edits, [&](const Stmt *node, Prelude &prelude) -> Outcome {
    if (const auto found = actions.find(node); found != actions.end())
      for (const auto &action : found->second)
        if (auto refusal = action(prelude))
          return refusal;
    return std::nullopt;
  });
}

Sequence::Sequence(Edits &edits, Prelude &prelude, const Expr *replaced)
    : edits(edits), prelude(prelude), replaced(replaced) {
  const auto *whole = dyn_cast<Expr>(prelude.statement);
  if (whole && whole->IgnoreParens() == replaced)
    mode = Mode::Statement;
  else if (isCalm(edits.unit, prelude.statement) &&
           isUnconditionalIn(edits.unit, replaced, prelude.statement))
    mode = Mode::Hoisted;
}

void Sequence::add(const Expression &step) {
  if (mode == Mode::Inline)
    steps = joined(steps, BO_Comma, step);
  else
    statements.push_back(step.text + ";");
}

Expression Sequence::define(const Text &type, StringRef wanted, const Expression &value) {
  const Expression name{edits.freshName(wanted)};
  declares = true;
  if (mode == Mode::Inline) {
    prelude.code.push_back(type + " " + name.text + ";");
    if (!value.text.empty())
      add(binary(name, BO_Assign, value));
  } else {
    statements.push_back(type + " " + join({name.text, value.argument()}, " = ") + ";");
  }
  return name;
}

Expression Sequence::once(const Expr *index, StringRef name) {
  const Unit &unit = edits.unit;
  const VarDecl *variable = variableNamedBy(index);
  const Expression value = edits.take(index);
  const bool isSteady =
      variable && isPlain(unit, variable) && writesIn(unit, variable, replaced).empty();
  return isSteady || isa<IntegerLiteral>(index->IgnoreParenImpCasts()) ? value
                                                                       : define("int", name, value);
}

Outcome Sequence::takeOperand(const Access &access, bool mustBeOnce, Expression &operand) {
  const auto *assignment = dyn_cast<BinaryOperator>(access.operation);
  if (!assignment)
    return std::nullopt;
  const Unit &unit = edits.unit;
  const Expr *right = assignment->getRHS()->IgnoreImpCasts();
  operand = edits.take(right);
  const VarDecl *variable = variableNamedBy(right);
  const bool isSimple =
      isa<IntegerLiteral, FloatingLiteral>(right->IgnoreParens()) ||
      (variable && isPlain(unit, variable) && writesIn(unit, variable, assignment).empty());
  if (isSimple || (!mustBeOnce && isPure(unit, right) && isPure(unit, assignment->getLHS())))
    return std::nullopt;
  if ((assignment->isCompoundAssignmentOp() && isContractible(right)) ||
      hasGenericType(unit, right) ||
      !(right->getType()->isArithmeticType() || right->getType()->isVectorType()))
    return Refusal{unit.place(assignment),
                   "both sides of this assignment must be evaluated exactly once",
                   "move its side effects to a statement of their own"};
  operand = define(nameOf(unit, right->getType()), "operand", operand);
  return std::nullopt;
}

Expression operationOn(const Access &access, const Expression &target, const Expression &operand) {
  if (const auto *assignment = dyn_cast<BinaryOperator>(access.operation))
    return binary(target, assignment->getOpcode(), operand);
  const auto *op = cast<UnaryOperator>(access.operation);
  const Text sign = UnaryOperator::getOpcodeStr(op->getOpcode());
  return op->isPrefix() ? Expression{sign + target.text, Precedence::Unary}
                        : Expression{target.text + sign};
}

Expression Sequence::apply(const Access &access, const Expression &target,
                           const Expression &operand, const Text &type) {
  const Expression operation = operationOn(access, target, operand);
  const auto *op = dyn_cast<UnaryOperator>(access.operation);
  if (!isStatement() && op && op->isPostfix())
    return define(type, "old", operation);
  add(operation);
  return target;
}

void Sequence::finish(const Expression &value) {
  if (mode == Mode::Statement) {
    const bool needsBlock = declares && isa<CompoundStmt>(edits.unit.parent(prelude.statement));
    prelude.replacement =
        needsBlock ? edits.unit.style().block({}, lines(statements)) : lines(statements);
    return;
  }
  llvm::append_range(prelude.code, statements);
  // A compiler warns of a value that nothing takes.
  const bool dropsValue =
      !steps.text.empty() && storedBy(replaced) && isDiscarded(edits.unit, replaced);
  edits.replace(replaced, dropsValue ? steps : joined(steps, BO_Comma, value));
}

Text takeSuffix(Edits &edits, Sequence &sequence, const Expr *from, const Access &access) {
  Text suffix;
  for (const Stmt *node = from; node != access.target;) {
    node = edits.unit.parent(node);
    if (const auto *member = dyn_cast<MemberExpr>(node);
        member && member->getMemberDecl()->getIdentifier())
      suffix += "." + member->getMemberDecl()->getNameAsString();
    else if (const auto *component = dyn_cast<ExtVectorElementExpr>(node))
      suffix += "." + component->getAccessor().getName().str();
    else if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(node))
      suffix += "[" + sequence.once(subscript->getIdx(), "at").text + "]";
  }
  return suffix;
}

SmallVector<const Stmt *, 4> inEvaluationOrder(const Stmt *node) {
  SmallVector<const Stmt *, 4> children(node->children());
  llvm::erase(children, nullptr);
  const auto *op = dyn_cast<CXXOperatorCallExpr>(node);
  if (op && op->isAssignmentOp())
    std::swap(children[1], children[2]);
  else if (isa<BinaryOperator>(node) && storedBy(node))
    std::swap(children[0], children[1]);
  return children;
}

const Stmt *findOvertaken(const Unit &unit, const Expr *part, const Stmt *statement) {
  const bool changes = !isPure(unit, part);
  const Stmt *earliest = nullptr;
  for (const Stmt *node = part; node != statement; node = unit.parent(node)) {
    const auto siblings = inEvaluationOrder(unit.parent(node));
    const auto *found =
        std::find_if(siblings.begin(), llvm::find(siblings, node), [&](const Stmt *earlier) {
          const auto *expr = dyn_cast<Expr>(earlier);
          return !expr || !isPure(unit, expr) || (changes && !isInvariant(unit, expr, part));
        });
    if (*found != node)
      earliest = *found;
  }
  return earliest;
}

} // namespace unspill
