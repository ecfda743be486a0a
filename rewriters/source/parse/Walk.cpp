#include "source/parse/Walk.h"

#include <clang/AST/Attr.h>
#include <clang/AST/TypeLoc.h>

using namespace clang;

namespace unspill {
namespace {

using Parts = SmallVector<const Stmt *, 2>;

void addFromType(const TypeSourceInfo *written, Parts &parts) {
  for (TypeLoc type = written ? written->getTypeLoc() : TypeLoc(); type;
       type = type.getNextTypeLoc()) {
    if (const auto array = type.getAs<ArrayTypeLoc>(); array && array.getSizeExpr())
      parts.push_back(array.getSizeExpr());
    else if (const auto ofExpression = type.getAs<TypeOfExprTypeLoc>())
      parts.push_back(ofExpression.getUnderlyingExpr());
    else if (const auto declared = type.getAs<DecltypeTypeLoc>())
      parts.push_back(declared.getUnderlyingExpr());
    else if (const auto ofType = type.getAs<TypeOfTypeLoc>())
      addFromType(ofType.getUnmodifiedTInfo(), parts);
  }
}

void addFromDeclaration(const Decl *decl, Parts &parts) {
  if (const auto *declarator = dyn_cast<DeclaratorDecl>(decl))
    addFromType(declarator->getTypeSourceInfo(), parts);
  else if (const auto *alias = dyn_cast<TypedefNameDecl>(decl))
    addFromType(alias->getTypeSourceInfo(), parts);
  else if (const auto *constant = dyn_cast<EnumConstantDecl>(decl))
    parts.push_back(constant->getInitExpr());
  else if (const auto *assertion = dyn_cast<StaticAssertDecl>(decl))
    parts.push_back(assertion->getAssertExpr());
  else if (const auto *tag = dyn_cast<TagDecl>(decl))
    for (const Decl *member : tag->decls())
      addFromDeclaration(member, parts);
  for (const auto *alignment : decl->specific_attrs<AlignedAttr>())
    if (alignment->isAlignmentExpr())
      parts.push_back(alignment->getAlignmentExpr());
}

void addDesignators(const InitListExpr *list, Parts &parts) {
  for (const Expr *item : list->inits())
    if (const auto *designated = dyn_cast_or_null<DesignatedInitExpr>(item))
      for (unsigned i = 1; i < designated->getNumSubExprs(); ++i)
        parts.push_back(designated->getSubExpr(i));
}

} // namespace

SmallVector<const Stmt *, 2> sidePartsOf(const Stmt *node) {
  Parts parts;
  if (const auto *statement = dyn_cast<DeclStmt>(node))
    for (const Decl *decl : statement->decls())
      addFromDeclaration(decl, parts);
  else if (const auto *conversion = dyn_cast<ExplicitCastExpr>(node))
    addFromType(conversion->getTypeInfoAsWritten(), parts);
  else if (const auto *literal = dyn_cast<CompoundLiteralExpr>(node))
    addFromType(literal->getTypeSourceInfo(), parts);
  else if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node))
    addFromType(size->isArgumentType() ? size->getArgumentTypeInfo() : nullptr, parts);
  else if (const auto *block = dyn_cast<BlockExpr>(node))
    parts.push_back(block->getBody());
  else if (const auto *list = dyn_cast<InitListExpr>(node); list && list->getSyntacticForm())
    addDesignators(list->getSyntacticForm(), parts);
  llvm::erase(parts, nullptr);
  return parts;
}

} // namespace unspill
