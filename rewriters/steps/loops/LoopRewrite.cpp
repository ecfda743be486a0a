#include "steps/loops/LoopRewrite.h"

using namespace clang;

namespace unspill {

Text LoopRewrite::header(const Text &init, const Expression &condition,
                         const Expression &increment) const {
  return style.header("for",
                      init + join({";", condition.text}, " ") + join({";", increment.text}, " "));
}

Text LoopRewrite::takeInit() const {
  if (const auto *expr = dyn_cast_or_null<Expr>(loop.init))
    return edits.take(expr).text;
  const Text declaration = loop.init ? edits.takeStatement(loop.init) : Text();
  return declaration.empty() ? declaration : declaration.slice({0, declaration.size() - 1});
}

Text LoopRewrite::takeScopedBody() const {
  const bool declares =
      isa<CompoundStmt>(loop.body) && llvm::any_of(loop.body->children(), llvm::IsaPred<DeclStmt>);
  const Text body = edits.takeBody(loop.body);
  return declares ? style.block({}, body) : body;
}

void LoopRewrite::replace(const Text &code) const {
  edits.requireWritten(loop.statement->getBeginLoc());
  const Range header{unit.offset(loop.statement->getBeginLoc()),
                     unit.offset(loop.body->getBeginLoc())};
  edits.replaceStatement(loop.statement, lines({edits.commentsIn(header), code}));
}

bool LoopRewrite::isBodySmall() const {

  unsigned nodes = 0;
  return !findNode(loop.body, [&](const Stmt *node) {
    return ++nodes > goal.limits.smallBody || isLoop(node) || isa<LabelStmt>(node);
  });
}

bool LoopRewrite::indexes(const VarDecl *variable, const Stmt *region) const {
  const auto reaches = [&](const DeclRefExpr *use) {
    const VarDecl *named = variableNamedBy(use);
    return named == variable ||
           (named && isDeclaredIn(unit, named, region) && findUse(named->getInit(), variable));
  };
  return llvm::any_of(indices, [&](const Expr *index) {
    return unit.encloses(region, index) && findNode<DeclRefExpr>(index, reaches);
  });
}

} // namespace unspill
