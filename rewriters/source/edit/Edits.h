// The edits of one step, against one parse.
//
// Text goes in and comes out without indentation: its first line starts bare and later lines are
// relative to it. Nodes may be edited inside out: edit the children, then `take` their text to
// build the parent's.
//
// When a macro hides what a step asks for, the request yields nothing and the call is noted.
// Transaction then expands it and runs the step again, so steps need not think about macros.
#pragma once

#include "source/edit/Expression.h"
#include "source/parse/Unit.h"

#include <llvm/ADT/StringSet.h>

#include <map>
#include <set>

namespace unspill {

class Outline;

class Edits {
public:
  /// `outline`, if given, knows the functions that the unit leaves out.
  Edits(const Unit &unit, const clang::FunctionDecl &function, const Outline *outline,
        bool keepsUnused)
      : unit(unit), function(function), keepsUnused(keepsUnused), outline(outline) {}

  const Unit &unit;
  /// The function that the transaction is about. Edits may lie elsewhere too.
  const clang::FunctionDecl &function;
  /// Whether what is declared must not depend on what is used, since other builds use more.
  const bool keepsUnused;
  /// Set by a step that puts code under a condition which may be false for a whole build.
  bool addsGuard = false;
  /// Set by a step that writes what the user's own rule says, which may be meant to change types.
  bool isUsersOwn = false;

  /// The text that spells `range`. Notes the macro call in the way if there is none.
  std::optional<Range> locate(clang::SourceRange range);
  /// With its semicolon and, for a loop, its pragmas.
  std::optional<Range> locateStatement(const clang::Stmt *statement);
  /// Asks for the outermost macro call around `location` to be expanded, if there is one.
  void requireWritten(clang::SourceLocation location);

  /// The least range around `range` that holds only whole conditionals, if that adds no code.
  Range withWholeConditionals(Range range) const;
  /// Where code can be put first in a block: after its brace and any pragma that must lead it.
  unsigned topOf(const clang::CompoundStmt *block) const;

  /// Edits inside the range that were made earlier and not taken are dropped.
  void replace(Range range, const Text &text);
  /// For an edit that is right in every expansion of the macro argument that it may lie in.
  void replaceArgumentAlike(Range range, const Text &text);
  void insert(unsigned offset, const Text &text) { replace({offset, offset}, text); }
  void replace(const clang::Expr *expr, const Expression &value);
  /// `code` is any number of statements. Braces are added where the place needs them.
  void replaceStatement(const clang::Stmt *statement, const Text &code);
  void removeStatement(const clang::Stmt *statement) { replaceStatement(statement, {}); }
  /// Outside a block, these rewrite the statement, so make the edits inside it first.
  void insertBefore(const clang::Stmt *statement, const Text &code);
  void insertAfter(const clang::Stmt *statement, const Text &code);
  /// At file scope, above `decl` and the comment that leads it.
  void insertAbove(const clang::Decl *decl, const Text &code);

  /// The text with the edits inside it applied. They are then forgotten.
  Text take(Range range);
  Expression take(const clang::Expr *expr);
  Text takeStatement(const clang::Stmt *statement);
  /// The statements of a block without its braces, or else the one statement.
  Text takeBody(const clang::Stmt *statement);

  /// Removes a statement of a block, and gives it with the comment that ends its line.
  Text cutStatement(const clang::Stmt *statement);

  /// The text as it was parsed, as a duplicate.
  Text copy(Range range);
  Expression copy(const clang::Expr *expr);
  Text copyStatement(const clang::Stmt *statement);

  /// A name that no macro, file-scope declaration or part of the function uses: `wanted`, or that
  /// with a number. It is taken for the rest of the step.
  std::string freshName(llvm::StringRef wanted);
  /// The same for a name at file scope, which nothing in the text may use.
  std::string freshGlobalName(llvm::StringRef wanted);
  bool isFree(llvm::StringRef name);
  /// Takes a name that isFree accepted.
  void claim(llvm::StringRef name) { own.insert(name); }
  const llvm::StringSet<> &ownNames() const { return own; }
  /// Keeps freshName from choosing `name`.
  void reserve(llvm::StringRef name) { reserved.insert(name); }

  /// The same for the parameters and variables of another function.
  void reserveNamesOf(const clang::FunctionDecl &other);

  /// The comments in `range`, one to a line, for an edit that would otherwise drop them.
  Text commentsIn(Range range) const;

  /// The range widened over a comment that ends its last line.
  Range withTrailingComment(Range range) const;

  bool empty() const { return edits.empty(); }
  /// The text that is replaced so far.
  std::vector<Range> ranges() const;
  /// The whole text with every edit applied.
  Text finish() { return apply({0, unit.text().size()}); }
  /// The macro calls to expand before the step can work, by their offsets.
  const std::set<unsigned> &callsInTheWay() const { return blocked; }
  /// Set when the step asked for something that no expansion can give.
  const Outcome &failure() const { return failed; }

private:
  struct Entry {
    Text text;
    unsigned times = 1;
    /// Of the text, if it replaces an expression.
    Precedence precedence = Precedence::Comma;
    /// Whether it removes a statement, and so its line too if nothing else is left there.
    bool takesLine = false;
  };

  Text apply(Range range);
  /// Fails the step if cutting the text there would break a conditional.
  void requireWhole(Range range);
  /// Where the pragmas and attributes in front of a loop start, or else the loop.
  unsigned startOfHints(const clang::Stmt *loop);
  /// The outermost call, if `range` is inside its parentheses.
  const MacroCall *callAround(Range range) const;
  void surround(const clang::Stmt *statement, const Text &before, const Text &after);

  const Outline *outline;
  std::map<Range, Entry> edits;
  std::set<unsigned> blocked;
  Outcome failed;
  llvm::StringSet<> names;
  llvm::StringSet<> reserved;
  llvm::StringSet<> own;
  llvm::StringMap<unsigned> lastSuffix;
};

} // namespace unspill
