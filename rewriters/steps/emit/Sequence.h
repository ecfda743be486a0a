// Replaces one expression by several steps with temporaries, wherever the expression stands.
//
// The steps become statements where that changes nothing, and operands of a comma elsewhere.
#pragma once

#include "analysis/memory/Effects.h"
#include "source/edit/Edits.h"

namespace unspill {

/// What goes in front of the statement that is being visited.
struct Prelude {
  const clang::Stmt *statement;
  std::vector<Text> code;
  /// Set by a visitor that rewrites the statement whole.
  std::optional<Text> replacement;
};

/// Visits each expression of the function after its operands, and each declaration after its
/// initialisers. Stops at the first refusal.
Outcome rewriteExpressions(Edits &edits,
                           llvm::function_ref<Outcome(const clang::Stmt *, Prelude &)> visit);

/// What to do on reaching each node, for a step that has found its nodes beforehand.
using Actions =
    llvm::DenseMap<const clang::Stmt *, llvm::SmallVector<std::function<Outcome(Prelude &)>, 1>>;
Outcome rewriteExpressions(Edits &edits, const Actions &actions);

class Sequence {
public:
  Sequence(Edits &edits, Prelude &prelude, const clang::Expr *replaced);

  /// Whether the value of the replaced expression is unused.
  bool isStatement() const { return mode == Mode::Statement; }
  /// Adds a step that sets a new variable, and returns its name. `value` may be empty.
  Expression define(const Text &type, llvm::StringRef name, const Expression &value);
  /// Takes `index`, and gives something that has its value however often it is used.
  Expression once(const clang::Expr *index, llvm::StringRef name);
  void add(const Expression &step);
  /// Only where isStatement().
  void addStatement(const Text &statement) { statements.push_back(statement); }

  /// Takes the right side of an assignment. If it has effects, or `mustBeOnce`, it is evaluated
  /// now, which is when a compiler would: before the left side.
  Outcome takeOperand(const Access &access, bool mustBeOnce, Expression &operand);
  /// Applies the access's assignment or increment to `target`. Returns what has the operation's
  /// value after any further steps, as a `type`.
  Expression apply(const Access &access, const Expression &target, const Expression &operand,
                   const Text &type);

  /// Replaces the expression by the steps, and then `value`.
  void finish(const Expression &value);

private:
  enum class Mode { Statement, Hoisted, Inline };

  Edits &edits;
  Prelude &prelude;
  const clang::Expr *replaced;
  Mode mode = Mode::Inline;
  bool declares = false;
  std::vector<Text> statements;
  Expression steps;
};

/// `target op= operand`, `++target` and so on, as the access does it.
Expression operationOn(const Access &access, const Expression &target, const Expression &operand);

/// Takes the members, components and subscripts that lead from `from` to the access's target.
Text takeSuffix(Edits &edits, Sequence &sequence, const clang::Expr *from, const Access &access);

/// The children in the order in which compilers evaluate them.
llvm::SmallVector<const clang::Stmt *, 4> inEvaluationOrder(const clang::Stmt *node);

/// An operand that the statement evaluates before `part`, if evaluating `part` first could be
/// noticed.
const clang::Stmt *findOvertaken(const Unit &unit, const clang::Expr *part,
                                 const clang::Stmt *statement);

} // namespace unspill
