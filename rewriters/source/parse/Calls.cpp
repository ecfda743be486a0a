#include "source/parse/Calls.h"

#include <clang/AST/ASTContext.h>
#include <clang/Basic/SourceManager.h>

using namespace clang;

namespace unspill {

bool isInLibrary(const Decl &decl) {
  const Decl *first = decl.getCanonicalDecl();
  const auto *member = dyn_cast<CXXMethodDecl>(first);
  return (first->isImplicit() && !(member && member->getParent()->isLambda())) ||
         decl.getASTContext().getSourceManager().isInSystemHeader(
             decl.getASTContext().getSourceManager().getExpansionLoc(decl.getLocation()));
}

const FunctionDecl *definitionCalledBy(const CallExpr *call) {
  const FunctionDecl *callee = call->getDirectCallee();
  const FunctionDecl *definition = callee ? callee->getDefinition() : nullptr;
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(definition);
  if (!definition || isa<CUDAKernelCallExpr>(call) || (method && method->isVirtual()) ||
      (definition->getASTContext().getLangOpts().CPlusPlus && isInLibrary(*definition)))
    return nullptr;
  return definition->getBody() ? definition : nullptr;
}

const Expr *objectOf(const CallExpr *call) {
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(call))
    return member->getImplicitObjectArgument();
  return isa<CXXOperatorCallExpr>(call) && isa_and_nonnull<CXXMethodDecl>(call->getDirectCallee())
             ? call->getArg(0)
             : nullptr;
}

bool isOfParameterType(const Expr *object) {
  const QualType type = object->IgnoreParenImpCasts()->getType();
  return (type->isPointerType() ? type->getPointeeType() : type)
      ->getAs<SubstTemplateTypeParmType>();
}

ArrayRef<const Expr *> argumentsOf(const CallExpr *call) {
  return ArrayRef(call->getArgs(), call->getNumArgs())
      .drop_front(isa<CXXOperatorCallExpr>(call) && objectOf(call));
}

bool holdsArray(QualType type) {
  const RecordDecl *record = type->getAsRecordDecl();
  return type->isConstantArrayType() ||
         (record && llvm::any_of(record->fields(),
                                 [](const FieldDecl *f) { return holdsArray(f->getType()); }));
}

} // namespace unspill
