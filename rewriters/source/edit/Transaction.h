// A goal is reached in small steps, each parsed again, and kept only if all of them work.
#pragma once

#include "source/text/Document.h"
#include "source/edit/Edits.h"
#include "source/parse/Parser.h"

namespace unspill {

/// The program with the transactions that have been committed so far.
class Draft {
public:
  explicit Draft(const Program &program);

  const Document &document() const { return pieces; }
  /// Replaced by every commit. Hold a copy of the pointer to keep the old tree alive.
  const std::shared_ptr<const Unit> &unit() const { return current; }
  /// Makes `unit` a parse under another of the program's builds.
  void selectBuild(size_t index);
  /// The origins that the last commit touched, from the first to the last.
  Range lastCommit() const { return touched; }

private:
  friend class Transaction;

  /// Refuses if the unit has an error that the original text did not have in that build.
  Outcome checkNoNewError(const Unit &unit, size_t index);

  size_t builds;
  size_t build = 0;
  Document pieces;
  Parser parser;
  std::shared_ptr<const Unit> current;
  std::map<size_t, std::set<std::pair<Origin, std::string>>> originalErrors;
  Range touched;
};

/// A copy is a savepoint. Dropping a transaction rolls it back.
class Transaction {
public:
  Transaction(Draft &draft, llvm::StringRef function)
      : draft(&draft), name(function), current(draft.unit()) {}

  /// Both are replaced by every step that edits, and after the first such step the unit may lack
  /// the bodies of functions that this one does not reach.
  const Unit &unit() const { return *current; }
  const clang::FunctionDecl &function() const { return *current->function(name); }

  /// Runs `edit`, applies its edits and parses the result. Where macros are in the way, expands
  /// them and runs `edit` again on the new tree, so it must find its nodes from `Edits` alone.
  Outcome step(llvm::function_ref<Outcome(Edits &)> edit);
  /// Runs a step until it makes no more edits.
  Outcome repeat(llvm::function_ref<Outcome(Edits &)> edit);

  bool hasChanges() const { return current->text().str() != draft->unit()->text().str(); }
  /// Checks that every build still parses, and makes the result the draft's.
  Outcome commit();

private:
  Outcome expand(const std::set<unsigned> &calls);

  Draft *draft;
  std::string name;
  std::shared_ptr<const Unit> current;
};

} // namespace unspill
