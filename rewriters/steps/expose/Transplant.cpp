#include "steps/expose/Transplant.h"

#include "analysis/memory/Uses.h"
#include "source/parse/Lowering.h"
#include "source/parse/Walk.h"
#include "steps/emit/Declarators.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclTemplate.h>

using namespace clang;

namespace unspill {
namespace {

/// `a::b::` for a name that `function` would not find by itself.
Text scopeOf(const Unit &unit, const ValueDecl *decl, const FunctionDecl &function) {
  const DeclContext *scope = decl->getDeclContext()->getRedeclContext();
  if (scope->isFunctionOrMethod() || scope->Encloses(&function) || isInLibrary(*decl) ||
      !decl->getIdentifier())
    return {};
  if (const auto *record = dyn_cast<CXXRecordDecl>(scope))
    return fullNameOf(unit, unit.ast().getCanonicalTagType(record)) + "::";
  const auto *space = dyn_cast<NamespaceDecl>(scope);
  return space && !space->isAnonymousNamespace()
             ? Text(space->getQualifiedNameAsString() + "::").meaning(Vouched)
             : Text();
}

} // namespace

Outcome transplant(const Edits &edits, const FunctionDecl &helper, const Text &object, Copy &copy) {
  const Unit &unit = edits.unit;
  Outcome refusal;
  const auto replace = [&](SourceRange tokens, llvm::function_ref<Text(const Text &)> with) {
    const auto first = copy.tokenAt(tokens.getBegin());
    const auto last = copy.tokenAt(tokens.getEnd());
    if (first && last)
      copy.replace({first->begin, last->end}, with(copy.text({first->begin, last->end})));
    else
      refusal = Refusal{unit.place(tokens.getBegin()),
                        "a macro names a member of the class or namespace of " + quote(&helper)};
  };
  llvm::SmallPtrSet<const Stmt *, 8> done;
  const auto visit = [&](const Stmt *node) {
    const auto *member = dyn_cast<MemberExpr>(node);
    const auto *op = dyn_cast<UnaryOperator>(node);
    const auto *name = dyn_cast<DeclRefExpr>(node);
    const Expr *base = member                              ? member->getBase()
                       : op && op->getOpcode() == UO_Deref ? op->getSubExpr()
                                                           : dyn_cast<CXXThisExpr>(node);
    const auto *self = dyn_cast_or_null<CXXThisExpr>(base ? base->IgnoreImpCasts() : nullptr);
    // In a lambda, `this` is that of the function around it.
    if (self && !isLambdaCallOperator(&helper) && done.insert(self).second) {
      if (member && self->isImplicit())
        replace(member->getBeginLoc(),
                [&](const Text &text) { return object.duplicate() + "." + text; });
      else if (member)
        replace({self->getLocation(), member->getOperatorLoc()},
                [&](const Text &) { return object.duplicate() + "."; });
      else
        replace(node->getSourceRange(), [&](const Text &) {
          return op ? object.duplicate() : "(&" + object.duplicate() + ")";
        });
    } else if (const Text scope = name && !name->hasQualifier()
                                      ? scopeOf(unit, name->getDecl(), edits.function)
                                      : Text();
               !scope.empty()) {
      if (isa<ClassTemplateSpecializationDecl>(
              name->getDecl()->getDeclContext()->getRedeclContext()) &&
          edits.function.isTemplateInstantiation())
        refusal = Refusal{unit.place(name),
                          quote(name->getDecl()) + " may differ between instantiations"};
      replace(name->getLocation(), [&](const Text &text) { return scope + text; });
    }
  };
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&helper))
    for (const CXXCtorInitializer *member : constructor->inits())
      forEach(member->isWritten() ? member->getInit() : nullptr, visit);
  forEach(helper.getBody(), visit);
  return refusal;
}

const CallExpr *closureCalledBy(const CallExpr *call) {
  const VarDecl *variable = call->getDirectCallee() && isLambdaCallOperator(call->getDirectCallee())
                                ? variableNamedBy(objectOf(call))
                                : nullptr;
  const Expr *initial =
      variable && variable->getInit() ? variable->getInit()->IgnoreParenImpCasts() : nullptr;
  return lambdaBehind(initial) ? cast<CallExpr>(initial) : nullptr;
}

Outcome checkCaptures(const Edits &edits, const CallExpr *call) {
  const Unit &unit = edits.unit;
  const CallExpr *closure = closureCalledBy(call);
  if (!closure)
    return Refusal{unit.place(call),
                   "the lambda that is called here is not a variable of this function"};
  const LambdaExpr *lambda = lambdaBehind(closure);
  for (const LambdaCapture &capture : lambda->captures()) {
    const auto *variable =
        capture.capturesVariable() ? dyn_cast<VarDecl>(capture.getCapturedVar()) : nullptr;
    const auto mayChange = [&](const DeclRefExpr *use) {
      return unit.parent(use) != closure && accessOf(unit, use).kind != Access::Read;
    };
    const bool isCopy =
        capture.getCaptureKind() != LCK_ByRef && capture.getCaptureKind() != LCK_This;
    if (lambda->isInitCapture(&capture) ||
        (isCopy && (!variable || !isPrivate(variable) || lambda->isMutable() ||
                    llvm::any_of(unit.uses(variable), mayChange))))
      return Refusal{
          unit.place(capture.getLocation()),
          "the lambda keeps a copy of this, which may differ from it by the time of the call",
          "capture it by reference"};
  }
  return std::nullopt;
}

} // namespace unspill
