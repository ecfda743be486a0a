// The program with the transactions that have been committed so far.
//
// Rules look at a parse of the whole text for as long as they edit nothing. The first step that
// wants to edit is turned down, and its function is taken up again in an excerpt that leaves the
// unrelated functions out. So the time for a rewrite does not depend on the size of the file.
#pragma once

#include "source/parse/Outline.h"
#include "source/parse/Parser.h"
#include "source/text/Document.h"

namespace unspill {

class Draft {
public:
  Draft(const Program &program, const Frontend &frontend, BuildSearch search);

  const Document &document() const { return pieces; }
  /// Replaced by every commit. Hold a copy of the pointer to keep the old tree alive.
  const std::shared_ptr<const Unit> &unit() const { return current; }

  /// The whole text, as it was when the build was selected.
  const Unit &start() const { return *whole; }

  /// Makes `unit` a parse of the whole text under one of the program's builds.
  void selectBuild(size_t index);
  /// Makes `unit` a parse that has the function as it is now, with its callers and callees.
  void turnTo(llvm::StringRef function);
  /// Whether a step was turned down, so that `focus` is due.
  bool wantsFocus() const { return isFocusWanted; }
  /// Like turnTo, and the result can be edited.
  void focus(llvm::StringRef function);

  /// The origins that the last commit touched, from the first to the last.
  Range lastCommit() const { return touched; }
  /// The whole text.
  Text text();

private:
  friend class Transaction;
  friend class Replay;
  void store();

  const Program &program;
  const Frontend &frontend;
  Document pieces;
  Parser parser;
  Build build;
  std::shared_ptr<const Unit> whole, current;
  std::optional<Outline> outline;
  bool isFocused = false;
  bool isFocusWanted = false;
  bool hasCommits = false;
  Range touched;
};

} // namespace unspill
