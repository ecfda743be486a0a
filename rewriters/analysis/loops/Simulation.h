// Runs a function on what is known of its integer variables, with some of its loops unrolled.
//
// The result is the unrolled function as a tree, in which each execution of a statement says what
// folds in it. It is also a small SSA graph: a store of a constant is needed only if a read that
// does not fold can see it.
#pragma once

#include "analysis/values/Constants.h"

#include <llvm/ADT/SmallBitVector.h>

namespace unspill {

/// The loops and the facts about the build that a value depends on, by their numbers.
using Causes = llvm::SmallBitVector;

/// What is known of an integer at one point.
struct Knowledge {
  Integer constant;
  /// Whether it depends on data, so that no unrolling can make it constant.
  bool isOpaque = false;
  /// What its being constant rests on or, if it is not, the loops that would have to be unrolled.
  Causes causes;
};

struct Definition {
  const clang::VarDecl *variable = nullptr;
  llvm::APSInt value = llvm::APSInt();
  /// The definitions that it needs if it is needed.
  llvm::SmallVector<unsigned, 2> inputs;
  bool isNeeded = false;
};

struct Fold {
  enum Kind {
    /// The expression is `value`, and makes `stores` on the way.
    Constant,
    /// Its value is unused, and it only makes `stores`.
    Stores,
    /// It has the value of `operand`, as `x + 0` and `1 ? x : y` do.
    Operand,
  };
  Kind kind;
  const clang::Expr *expr;
  llvm::APSInt value = llvm::APSInt();
  const clang::Expr *operand = nullptr;
  llvm::SmallVector<unsigned, 1> stores;
  /// For Stores: whether the text gives these values in every copy as it stands.
  bool keepsText = false;
};

/// One execution of a statement, or of a part of an unrolled loop's header.
struct Instance {
  enum Kind {
    Kept,
    /// Never reached, or a jump that only leads to what follows.
    Dropped,
    /// An if or a switch with a known outcome. Its children are what runs.
    Chosen,
    /// Its children are the parts of the header and the iterations, in the order in which they run.
    Unrolled,
    /// What is left of an unrolled loop's condition.
    Test,
    /// Has one child, the body.
    Iteration,
    /// A continue in an unrolled loop that only some work-items take.
    Continue,
  };
  Kind kind;
  const clang::Stmt *statement;
  /// In its own expressions, inner ones first.
  std::vector<Fold> folds;
  std::vector<Instance> children;
  /// For an Unrolled: a break or a test leaves it. For an Iteration: a continue does.
  bool isLeft = false;
  /// For an Iteration: `break` cannot stand for its continues.
  bool needsLabel = false;
};

/// What holds at every execution of an expression.
struct Summary {
  bool isAlwaysConstant = true;
  /// If it is always the same constant.
  Integer onlyValue;
  bool isOpaque = false;
  Causes causes;
  unsigned count = 0;

  void add(const Knowledge &knowledge);
};

struct LoopSummary {
  /// The variables when the loop starts. One that is missing is opaque.
  llvm::DenseMap<const clang::VarDecl *, Summary> entry;
  /// The parts of its condition that do not depend on data.
  Summary bound;
};

struct Simulation {
  Instance root{Instance::Kept, nullptr};
  std::vector<Definition> definitions;
  llvm::DenseMap<const clang::Expr *, Summary> indices;
  std::vector<LoopSummary> loops;
  /// The statements of the unrolled function.
  unsigned size = 0;

  /// The loops that did not end within the most trips allowed, each with what its variables were at
  /// the start of each of those trips. If there are any, the rest is incomplete.
  using Heads = std::vector<llvm::DenseMap<const clang::VarDecl *, Integer>>;
  std::map<unsigned, Heads> endless;
  bool isTooLarge = false;
};

/// What every simulation of one function shares.
struct Scenario {
  const Unit &unit;
  const clang::FunctionDecl &function;
  /// Outer loops first. A loop's number is its place here; pins are numbered after them.
  std::vector<const clang::Stmt *> loops;
  llvm::DenseMap<const clang::Stmt *, unsigned> numbers = decltype(numbers)();
  std::vector<std::pair<std::string, std::int64_t>> pins;
  llvm::DenseSet<const clang::VarDecl *> tracked;
  llvm::DenseSet<const clang::Expr *> indices;
  unsigned mostTrips = 0;
  unsigned mostStatements = 0;
};

/// `allowedPins`, if given, limits the facts about the build that may be used.
Simulation simulate(Scenario &scenario, const Causes &unrolled,
                    const Causes *allowedPins = nullptr);

} // namespace unspill
