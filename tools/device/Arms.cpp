#include "device/Arms.h"

using namespace clang;

namespace unspill::device {
namespace {

using Statements = std::vector<const Stmt *>;

Statements statementsOf(const Stmt *code) {
  if (const auto *block = dyn_cast<CompoundStmt>(code))
    return {block->body_begin(), block->body_end()};
  return {code};
}

bool isEarlyReturn(const Stmt *code) {
  const auto *test = dyn_cast<IfStmt>(code);
  if (!test || test->getElse())
    return false;
  Statements taken = statementsOf(test->getThen());
  return !taken.empty() && isa<ReturnStmt>(taken.back());
}

const Expr *loopCondition(const Stmt *code) {
  if (const auto *loop = dyn_cast<ForStmt>(code))
    return loop->getCond();
  const auto *loop = dyn_cast<WhileStmt>(code);
  return loop ? loop->getCond() : nullptr;
}

class Walker {
public:
  explicit Walker(llvm::function_ref<bool(const Arm &)> visit) : visit(visit) {}

  /// `following` are the statements after `code` in its block.
  void walk(const Stmt *code, ArrayRef<Stmt *> following = {}) {
    if (!code || isa<UnaryExprOrTypeTraitExpr>(code))
      return;
    if (const auto *block = dyn_cast<CompoundStmt>(code)) {
      for (ArrayRef<Stmt *> rest(block->body_begin(), block->size()); !rest.empty();
           rest = rest.drop_front())
        walk(rest.front(), rest.drop_front());
    } else if (const auto *test = dyn_cast<IfStmt>(code)) {
      enter(test, test->getCond(), true, test->getThen());
      enter(test, test->getCond(), false, test->getElse());
      if (ArrayRef<Stmt *> rest = following.take_until(isEarlyReturn);
          isEarlyReturn(test) && !rest.empty())
        visit({test, test->getCond(), false, {rest.begin(), rest.end()}, around});
      walk(test->getCond());
    } else if (const auto *choice = dyn_cast<ConditionalOperator>(code);
               choice && choice->getCond()->getType()->isScalarType()) {
      enter(choice, choice->getCond(), true, choice->getTrueExpr());
      enter(choice, choice->getCond(), false, choice->getFalseExpr());
      walk(choice->getCond());
    } else if (const Expr *condition = loopCondition(code)) {
      const Stmt *body =
          isa<ForStmt>(code) ? cast<ForStmt>(code)->getBody() : cast<WhileStmt>(code)->getBody();
      enter(code, condition, true, body);
      for (const Stmt *child : code->children())
        if (child != body)
          walk(child);
    } else if (const auto *choices = dyn_cast<SwitchStmt>(code)) {
      walk(choices->getCond());
      const Expr *outer = std::exchange(switched, choices->getCond());
      walk(choices->getBody());
      switched = outer;
    } else if (const auto *label = dyn_cast<SwitchCase>(code)) {
      if (!isa<SwitchCase>(label->getSubStmt())) {
        Statements body = statementsOf(label->getSubStmt());
        llvm::append_range(body, following.take_until(llvm::IsaPred<SwitchCase>));
        visit({label, switched, true, body, around});
      }
      walk(label->getSubStmt(), following);
    } else {
      for (const Stmt *child : code->children())
        walk(child);
    }
  }

private:
  void enter(const Stmt *fork, const Expr *condition, bool side, const Stmt *body) {
    if (!body || !visit({fork, condition, side, statementsOf(body), around}))
      return;
    around.push_back(condition);
    walk(body);
    around.pop_back();
  }

  llvm::function_ref<bool(const Arm &)> visit;
  std::vector<const Expr *> around;
  const Expr *switched = nullptr;
};

} // namespace

void forEachArm(const Stmt *root, llvm::function_ref<bool(const Arm &)> visit) {
  Walker(visit).walk(root);
}

} // namespace unspill::device
