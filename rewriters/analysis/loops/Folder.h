// The part of a simulation that follows expressions.
#pragma once

#include "analysis/loops/Simulation.h"

namespace unspill {

struct State {
  struct Variable : Knowledge {
    /// Zero stands for none.
    unsigned definition = 0;
  };
  bool isReachable = true;
  /// A variable that is missing is opaque, and all its stores are made.
  llvm::DenseMap<const clang::VarDecl *, Variable> variables = decltype(variables)();
};

class Folder {
public:
  Folder(Scenario &scenario, Simulation &result, const Causes *allowedPins)
      : scenario(scenario), unit(scenario.unit), result(result), allowedPins(allowedPins) {
    result.definitions.emplace_back();
  }

  State state;
  /// Whether the expressions are in a loop that is being unrolled.
  bool isUnrolling = false;

  /// Evaluates `expr` for its value. Returns its truth, if known.
  std::optional<bool> walk(const clang::Expr *expr, std::vector<Fold> &folds);
  /// Evaluates `expr` for its effects. `isRemovable` says that it could be left out whole.
  void walkDiscarded(const clang::Expr *expr, std::vector<Fold> &folds, bool isRemovable);
  void declare(const clang::VarDecl *variable, std::vector<Fold> &folds);

  /// Evaluates a test that unrolling has made constant, and appends its stores to `effects`. For
  /// any other test, changes nothing and gives no constant.
  Knowledge decide(const clang::Expr *test, std::vector<Instance> &effects);
  /// Changes nothing. Only a pure expression is reported as constant.
  Knowledge inspect(const clang::Expr *expr);
  /// Whether a constant differs between the copies of a loop.
  bool varies(const Knowledge &knowledge) const;
  /// Notes that the reads of `expr`, which is constant, will not be made.
  void skip(const clang::Expr *expr);

  /// Joins another path into `state`. `choice` is what decides between the two.
  void merge(const State &other, const Knowledge &choice = {.isOpaque = true});
  unsigned define(Definition definition);
  /// Decides which definitions are needed.
  void finish();

private:
  struct Attempt : Knowledge {
    llvm::SmallVector<unsigned, 4> reads;
    llvm::SmallVector<std::pair<const clang::VarDecl *, llvm::APSInt>, 1> stores;
  };

  /// With `guesses`, a variable that unrolling would make constant counts as some constant.
  Attempt attempt(const clang::Expr *expr, bool guesses = false);
  Knowledge blame(const clang::Expr *expr);
  llvm::SmallVector<unsigned, 1> commit(const Attempt &attempt, bool keepsText, bool isRemovable);
  std::optional<bool> walkParts(const clang::Expr *expr, std::vector<Fold> &folds);
  std::optional<bool> walkLogical(const clang::BinaryOperator *op, std::vector<Fold> &folds);
  void walkChoice(const clang::ConditionalOperator *choice, std::vector<Fold> &folds);
  bool walkIdentity(const clang::BinaryOperator *op, std::vector<Fold> &folds);
  void walkStore(const clang::Expr *store, const clang::VarDecl *variable,
                 std::vector<Fold> &folds);
  bool isSpelled(const clang::Expr *expr) const;
  void need(const clang::VarDecl *variable);

  Scenario &scenario;
  const Unit &unit;
  Simulation &result;
  const Causes *allowedPins;
  llvm::DenseSet<const clang::VarDecl *> folded;
};

void addCause(Causes &causes, unsigned number);

} // namespace unspill
