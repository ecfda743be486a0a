#include "analysis/values/Interpreter.h"

#include "analysis/loops/Loops.h"
#include "analysis/values/Types.h"

#include <llvm/Support/SaveAndRestore.h>

using namespace clang;

namespace unspill {
namespace {

constexpr unsigned MostStatements = 2000;
constexpr unsigned DeepestCall = 8;

/// Of the outermost call, so that helpers which call each other many times share one limit.
thread_local unsigned statements = 0;

class Interpreter {
public:
  enum class Flow { Next, Break, Continue, Return, Fail };

  Interpreter(const Unit &unit, decltype(Environment::pin) pin) : unit(unit), pin(pin) {}

  Flow run(const Stmt *statement);
  bool bind(const VarDecl *variable, const Integer &value);
  Integer result;

private:
  Integer value(const Expr *expr);
  Flow runLoop(const Loop &loop);

  const Unit &unit;
  decltype(Environment::pin) pin;
  llvm::DenseMap<const VarDecl *, Integer> variables;
};

bool Interpreter::bind(const VarDecl *variable, const Integer &value) {
  variables[variable] = value;
  return variable->getType()->isIntegerType() && variable->hasLocalStorage() &&
         !variable->getType().isVolatileQualified() && !hasGenericType(unit, variable);
}

Integer Interpreter::value(const Expr *expr) {
  const auto load = [&](const VarDecl *variable) { return variables.lookup(variable); };
  const auto store = [&](const VarDecl *variable, const llvm::APSInt &stored) {
    return variables.contains(variable) && bind(variable, stored);
  };
  return evaluate(unit, expr, {load, store, pin});
}

Interpreter::Flow Interpreter::runLoop(const Loop &loop) {
  if (run(loop.init) == Flow::Fail)
    return Flow::Fail;
  for (bool isFirst = true;; isFirst = false) {
    if (loop.condition && (loop.testsFirst() || !isFirst)) {
      const Integer test = value(loop.condition);
      if (!test || test->isZero())
        return test ? Flow::Next : Flow::Fail;
    }
    const Flow flow = run(loop.body);
    if (flow != Flow::Next && flow != Flow::Continue)
      return flow == Flow::Break ? Flow::Next : flow;
    if (run(loop.increment) == Flow::Fail)
      return Flow::Fail;
  }
}

Interpreter::Flow Interpreter::run(const Stmt *statement) {
  if (++statements > MostStatements)
    return Flow::Fail;
  if (!statement)
    return Flow::Next;
  if (const auto *expr = dyn_cast<Expr>(statement))
    return value(expr) ? Flow::Next : Flow::Fail;
  if (isLoop(statement))
    return runLoop(Loop(statement));
  if (const auto *branch = dyn_cast<IfStmt>(statement)) {
    const Integer test = value(branch->getCond());
    return test ? run(test->isZero() ? branch->getElse() : branch->getThen()) : Flow::Fail;
  }
  if (const auto *exit = dyn_cast<ReturnStmt>(statement)) {
    result = exit->getRetValue() ? value(exit->getRetValue()) : std::nullopt;
    return result ? Flow::Return : Flow::Fail;
  }
  if (const auto *declaration = dyn_cast<DeclStmt>(statement)) {
    const auto declare = [&](const Decl *decl) {
      const auto *variable = dyn_cast<VarDecl>(decl);
      const Integer initial =
          variable && variable->getInit() ? value(variable->getInit()) : std::nullopt;
      return variable && (initial || !variable->getInit()) && bind(variable, initial);
    };
    return llvm::all_of(declaration->decls(), declare) ? Flow::Next : Flow::Fail;
  }
  if (isa<BreakStmt, ContinueStmt>(statement))
    return isa<BreakStmt>(statement) ? Flow::Break : Flow::Continue;
  if (!isa<CompoundStmt, AttributedStmt, NullStmt>(statement))
    return Flow::Fail;
  for (const Stmt *child : statement->children())
    if (const Flow flow = run(child); flow != Flow::Next)
      return flow;
  return Flow::Next;
}

} // namespace

Integer interpret(const Unit &unit, const CallExpr *call, ArrayRef<llvm::APSInt> arguments,
                  decltype(Environment::pin) pin) {
  static thread_local unsigned depth = 0;
  const llvm::SaveAndRestore nested(depth, depth + 1);
  if (depth == 1)
    statements = 0;
  const FunctionDecl *helper = definitionCalledBy(call);
  // The parameters of its template have no names at the call.
  if (!helper || helper->isTemplateInstantiation() || depth > DeepestCall ||
      helper->getNumParams() != arguments.size() || !helper->getFunctionTypeLoc() ||
      unit.isGeneric(helper->getFunctionTypeLoc().getReturnLoc()))
    return std::nullopt;
  Interpreter interpreter(unit, pin);
  for (const auto &[parameter, argument] : llvm::zip(helper->parameters(), arguments))
    if (!interpreter.bind(parameter, argument))
      return std::nullopt;
  return interpreter.run(helper->getBody()) == Interpreter::Flow::Return ? interpreter.result
                                                                         : std::nullopt;
}

} // namespace unspill
