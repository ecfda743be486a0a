// Makes a rewrite right in every build, although its steps see only one.
//
// The recipe is followed once in each build that could differ. Each result is right for its own
// build, and has the other arms of the conditionals as they were. The joint text takes every arm
// from a build that has it active. It is accepted only if, in each build, it gives the very tokens
// that the recipe gave there.
#pragma once

#include "source/edit/Transaction.h"

namespace unspill {

class Replay {
public:
  Replay(Transaction &transaction, Recipe recipe)
      : transaction(transaction), draft(*transaction.draft), recipe(recipe) {}

  /// Leaves the transaction as it was if it refuses.
  Outcome run();

private:
  /// A build in which the text compiles, before the rewrite.
  struct Start {
    OtherBuild other;
    std::shared_ptr<const Unit> unit;
  };
  Outcome findStarts(const Transaction &rewritten);
  /// Adds the build unless it does not exist. Sets `problem` if it does not compile.
  Outcome addStart(OtherBuild other, Outcome &problem);
  bool isTaken(Range arm) const;
  Outcome follow(const Start &start, Transaction &replay) const;
  /// Sets `differ` if each build has a result, and only joining them fails.
  Outcome join(Transaction &rewritten, bool &differ) const;

  Transaction &transaction;
  Draft &draft;
  Recipe recipe;
  std::vector<Start> starts;
};

/// The refusal, said of the build with this title.
Refusal inBuild(const std::string &title, Refusal refusal);

} // namespace unspill
