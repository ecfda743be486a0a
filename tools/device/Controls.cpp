#include "device/Controls.h"

#include "device/ParsedCode.h"

using namespace clang;

namespace unspill::device {

ControlFinder::ControlFinder(const FunctionDecl *kernel) : kernel(kernel) {
  for (const FunctionDecl *function : functionsRunBy(kernel))
    forEach<CallExpr>(function->getBody(), [&](const CallExpr *call) {
      if (const FunctionDecl *callee = call->getDirectCallee(); callee && callee->getDefinition())
        for (auto [parameter, argument] :
             llvm::zip(callee->getDefinition()->parameters(), call->arguments()))
          arguments[parameter].push_back(argument);
    });
}

bool ControlFinder::add(const Expr *value, Controls &controls) const {
  Seen seen;
  return add(value, controls, seen);
}

bool ControlFinder::add(const Stmt *code, Controls &controls, Seen &seen) const {
  const auto *value = dyn_cast_or_null<Expr>(code);
  if (!value || value->containsErrors())
    return false;
  if (Expr::EvalResult result; value->EvaluateAsInt(result, kernel->getASTContext())) {
    controls.constants.insert(result.Val.getInt().abs().getLimitedValue());
    return true;
  }
  if (const auto *unary = dyn_cast<UnaryOperator>(value);
      isa<ArraySubscriptExpr, MemberExpr>(value) || (unary && unary->getOpcode() == UO_Deref))
    return false;
  if (const auto *name = dyn_cast<DeclRefExpr>(value)) {
    const auto *variable = dyn_cast<VarDecl>(name->getDecl());
    return !variable || addVariable(variable, controls, seen);
  }
  if (const auto *call = dyn_cast<CallExpr>(value); call && call->getDirectCallee()) {
    const std::string name = call->getDirectCallee()->getNameAsString();
    controls.groupSize |= name.starts_with("get_") && name.ends_with("local_size");
    controls.offset |= name == "get_global_offset";
    if (name.starts_with("get_"))
      return !name.ends_with("_id");
  }
  bool isDecided = true;
  for (const Stmt *child : value->children())
    isDecided &= add(child, controls, seen);
  return isDecided;
}

bool ControlFinder::addVariable(const VarDecl *variable, Controls &controls, Seen &seen) const {
  if (!seen.insert(variable).second)
    return true;
  if (const auto *parameter = dyn_cast<ParmVarDecl>(variable);
      parameter && parameter->getDeclContext() == kernel) {
    if (parameter->getType()->isIntegerType())
      controls.arguments[parameter->getFunctionScopeIndex()] = parameter->getNameAsString();
    return true;
  }
  auto passed = arguments.find(variable);
  if (passed == arguments.end())
    return add(variable->getInit(), controls, seen);
  bool isDecided = true;
  for (const Expr *argument : passed->second)
    isDecided &= add(argument, controls, seen);
  return isDecided;
}

} // namespace unspill::device
