// Walks over statements and expressions, in source order.
#pragma once

#include <clang/AST/Expr.h>
#include <clang/AST/Stmt.h>

#include <vector>

namespace unspill {

/// The code that a node holds but that Clang does not count among its children: array sizes and
/// other expressions in types, the values of enumerators, designators, and the body of a block.
llvm::SmallVector<const clang::Stmt *, 2> sidePartsOf(const clang::Stmt *node);

inline bool mayHaveSideParts(const clang::Stmt *node) {
  return llvm::isa<clang::DeclStmt, clang::ExplicitCastExpr, clang::CompoundLiteralExpr,
                   clang::UnaryExprOrTypeTraitExpr, clang::BlockExpr, clang::InitListExpr>(node);
}

/// The first node of type `Node` in `root`, itself included, that `test` accepts.
template <class Node = clang::Stmt, class Test>
const Node *findNode(const clang::Stmt *root, const Test &test) {
  if (!root)
    return nullptr;
  if (const auto *node = llvm::dyn_cast<Node>(root); node && test(node))
    return node;
  if (mayHaveSideParts(root))
    for (const clang::Stmt *part : sidePartsOf(root))
      if (const Node *found = findNode<Node>(part, test))
        return found;
  for (const clang::Stmt *child : root->children())
    if (const Node *found = findNode<Node>(child, test))
      return found;
  return nullptr;
}

template <class Node> const Node *findNode(const clang::Stmt *root) {
  return findNode<Node>(root, [](const Node *) { return true; });
}

/// Visits parents before their children.
template <class Node = clang::Stmt, class Visit>
void forEach(const clang::Stmt *root, const Visit &visit) {
  findNode<Node>(root, [&](const Node *node) {
    visit(node);
    return false;
  });
}

template <class Visit> void forEachVariable(const clang::Stmt *root, const Visit &visit) {
  forEach<clang::DeclStmt>(root, [&](const clang::DeclStmt *statement) {
    for (const clang::Decl *decl : statement->decls())
      if (const auto *variable = llvm::dyn_cast<clang::VarDecl>(decl))
        visit(variable);
  });
}

/// The variable that `expr` names, ignoring parentheses and implicit casts.
inline const clang::VarDecl *variableNamedBy(const clang::Expr *expr) {
  const auto *name =
      expr ? llvm::dyn_cast<clang::DeclRefExpr>(expr->IgnoreParenImpCasts()) : nullptr;
  return name ? llvm::dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

inline const clang::DeclRefExpr *findUse(const clang::Stmt *root, const clang::ValueDecl *decl) {
  return findNode<clang::DeclRefExpr>(
      root, [&](const clang::DeclRefExpr *name) { return name->getDecl() == decl; });
}

/// The function, or the lambda, that declares the variable.
inline const clang::Decl *ownerOf(const clang::VarDecl *variable) {
  const auto *function = llvm::dyn_cast<clang::FunctionDecl>(variable->getDeclContext());
  return function ? function : variable->getDeclContext()->getNonClosureAncestor();
}

inline bool isLoop(const clang::Stmt *statement) {
  return llvm::isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt>(statement);
}

} // namespace unspill
