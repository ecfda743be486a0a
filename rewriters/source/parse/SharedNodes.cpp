#include "source/parse/SharedNodes.h"

#include "source/parse/Walk.h"

#include <clang/AST/ExprCXX.h>

using namespace clang;

namespace unspill {
namespace {

bool restsOnItsPlace(const Stmt *root) {
  return findNode(root, [](const Stmt *node) {
    const auto *name = dyn_cast<DeclRefExpr>(node);
    return isa<BreakStmt, ContinueStmt>(node) || (name && isa<VarDecl>(name->getDecl()));
  });
}

/// With the same children. A node with an implicit conversion below it is never shared.
Stmt *copyOf(Stmt *node, ASTContext &ast) {
  if (isa<BreakStmt>(node))
    return new (ast) BreakStmt(node->getBeginLoc());
  if (isa<ContinueStmt>(node))
    return new (ast) ContinueStmt(node->getBeginLoc());
  if (auto *block = dyn_cast<CompoundStmt>(node))
    return CompoundStmt::Create(ast, {block->body_begin(), block->size()},
                                block->getStoredFPFeaturesOrDefault(), block->getLBracLoc(),
                                block->getRBracLoc());
  if (auto *parens = dyn_cast<ParenExpr>(node))
    return new (ast) ParenExpr(parens->getLParen(), parens->getRParen(), parens->getSubExpr());
  if (auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(node); size && !size->isArgumentType())
    return new (ast)
        UnaryExprOrTypeTraitExpr(size->getKind(), size->getArgumentExpr(), size->getType(),
                                 size->getOperatorLoc(), size->getRParenLoc());
  if (auto *name = dyn_cast<DeclRefExpr>(node); name && !name->hasExplicitTemplateArgs())
    return DeclRefExpr::Create(ast, name->getQualifierLoc(), {}, name->getDecl(),
                               name->refersToEnclosingVariableOrCapture(), name->getNameInfo(),
                               name->getType(), name->getValueKind(), name->getFoundDecl(), nullptr,
                               name->isNonOdrUse());
  if (auto *member = dyn_cast<MemberExpr>(node); member && !member->hasExplicitTemplateArgs())
    return MemberExpr::Create(ast, member->getBase(), member->isArrow(), member->getOperatorLoc(),
                              member->getQualifierLoc(), {}, member->getMemberDecl(),
                              member->getFoundDecl(), member->getMemberNameInfo(), nullptr,
                              member->getType(), member->getValueKind(), member->getObjectKind(),
                              member->isNonOdrUse());
  if (auto *op = dyn_cast<UnaryOperator>(node))
    return UnaryOperator::Create(ast, op->getSubExpr(), op->getOpcode(), op->getType(),
                                 op->getValueKind(), op->getObjectKind(), op->getOperatorLoc(),
                                 op->canOverflow(), op->getFPOptionsOverride());
  if (auto *op = dyn_cast<BinaryOperator>(node); op && !op->isCompoundAssignmentOp())
    return BinaryOperator::Create(ast, op->getLHS(), op->getRHS(), op->getOpcode(), op->getType(),
                                  op->getValueKind(), op->getObjectKind(), op->getOperatorLoc(),
                                  op->getFPFeatures());
  return nullptr;
}

} // namespace

const Stmt *unshareNodes(FunctionDecl &function) {
  const FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  if (!pattern || pattern == &function)
    return nullptr;
  llvm::DenseSet<const Stmt *> shared;
  forEach(pattern->getBody(), [&](const Stmt *node) { shared.insert(node); });

  const Stmt *stuck = nullptr;
  Stmt *body = function.getBody();
  for (SmallVector<Stmt **> waiting{&body}; !waiting.empty();) {
    Stmt *&node = *waiting.pop_back_val();
    // The first holds threadIdx.x and its like, which are replaced whole. The second is a function.
    if (!node || isa<PseudoObjectExpr, LambdaExpr>(node))
      continue;
    if (shared.contains(node)) {
      Stmt *copy = restsOnItsPlace(node) ? copyOf(node, function.getASTContext()) : node;
      stuck = copy ? stuck : node;
      if (!copy || std::exchange(node, copy) == copy)
        continue;
    }
    for (Stmt *&child : node->children())
      waiting.push_back(&child);
  }
  function.setBody(body);
  return stuck;
}

} // namespace unspill
