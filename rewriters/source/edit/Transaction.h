// A rewrite is made in small steps, each parsed and checked, and is kept only if all of them work.
//
// Steps see one build and trust their own edits. Two checks trust neither: after every step, the
// text that it kept, copied or moved must mean what it meant (Meaning.h), and the whole rewrite
// must come out the same in every other build (Replay.h).
#pragma once

#include "source/builds/OtherBuilds.h"
#include "source/edit/Draft.h"
#include "source/edit/Edits.h"

namespace unspill {

class Transaction;

/// Everything that a rewrite's being right rests on: the analyses as well as the steps. It runs
/// once for each build, so it must find its nodes from the transaction alone.
using Recipe = llvm::function_ref<Outcome(Transaction &)>;

/// A copy is a savepoint. Dropping a transaction rolls it back.
class Transaction {
public:
  Transaction(Draft &draft, DeclId function)
      : draft(&draft), id(std::move(function)), build(draft.build), current(draft.unit()) {}

  /// Both are replaced by every step that edits. The unit may lack unrelated functions.
  const Unit &unit() const { return *current; }
  const clang::FunctionDecl &function() const { return *current->function(id); }

  /// Runs `edit`, applies its edits and parses the result. Where macros are in the way, expands
  /// them and runs `edit` again on the new tree, so it must find its nodes from `Edits` alone.
  Outcome step(llvm::function_ref<Outcome(Edits &)> edit);
  /// Runs a step until it makes no more edits.
  Outcome repeat(llvm::function_ref<Outcome(Edits &)> edit);

  /// Follows the recipe in every build in which the function could differ, and joins the results.
  /// Steps that are taken outside a recipe are only trials, and cannot be committed.
  Outcome inEveryBuild(Recipe recipe);

  bool hasChanges() const { return current->text().str() != draft->unit()->text().str(); }
  /// Whether every further step will be turned down.
  bool hasEnded() const { return isGuardedOff || draft->isFocusWanted; }
  /// The lines that the text has gained.
  std::int64_t addedLines() const;

  /// Checks that no build has a new warning, and makes the result the draft's.
  Outcome commit();

private:
  friend class Replay;
  Outcome expand(const std::set<unsigned> &calls);
  Outcome accept(const Edits &edits, const Text &text);
  Edits startEdits() const;
  Outcome checkWarnings(const Unit &before, const Unit &after) const;
  bool hostRejectsWarnings() const;

  Draft *draft;
  DeclId id;
  Build build;
  std::shared_ptr<const Unit> current;
  /// The names that its steps have made up.
  llvm::StringSet<> ownNames;
  /// The builds that its recipes were followed in.
  std::map<Build, std::string> replayed;
  bool isTrial = false;
  bool keepsUnused = false;
  bool isUsersOwn = false;
  /// Set once a guard has switched the rest of the rewrite off in this build.
  bool isGuardedOff = false;
};

/// Refuses if `after` has an error that `before` does not.
Outcome checkNoNewError(const Unit &before, const Unit &after);

} // namespace unspill
