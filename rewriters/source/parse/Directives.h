// The preprocessor directives and the words of one file, in active and inactive branches alike.
#pragma once

#include "source/text/Text.h"

#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/StringSet.h>

namespace unspill {

struct Directive {
  enum Kind {
    If,
    Else,
    EndIf,
    Define,
    Undef,
    Include,
    /// A request to unroll the loop that follows.
    Hint,
    Error,
    Warning,
    /// Switches an extension, which decides only whether code compiles.
    Extension,
    Other,
  };
  Kind kind = Other;
  Range range;
  /// The macro that it defines, undefines or tests first.
  std::string name;
  /// The other identifiers of a definition, without its parameters, or all those of a test.
  std::vector<std::string> mentions;
  /// The integers that it spells.
  std::vector<std::int64_t> numbers;
  /// For a test: whether it asks if a macro is defined, and whether it asks for one's value.
  bool testsDefinition = false, testsValue = false;
  /// Whether it has an operator that is neither logical nor a comparison.
  bool computes = false;
  /// For a test: whether it has an identifier on both sides of == or !=.
  bool comparesNames = false;
  /// For a definition: whether it is an integer, or an expression of them in parentheses.
  bool isNumber = false;
  /// For a definition: whether it has no tokens after its name.
  bool isEmpty = false;

  bool isConditional() const { return kind <= EndIf; }
};

/// From an #if to its #endif.
struct Conditional {
  Range range;
  /// The #if and each #elif and #else, as indices into `Directives::all`, with the text that it
  /// governs.
  llvm::SmallVector<std::pair<unsigned, Range>, 2> arms;
  /// Whether it only keeps its file, or a part of one, from being read twice.
  bool isIncludeGuard = false;
};

struct Word {
  unsigned offset;
  llvm::StringRef text;
  /// Whether it is within the arguments of printf or assert.
  bool isPrinted = false;
};

struct Directives {
  /// `text` must be followed by a null byte. `words` point into it and are kept only on request.
  Directives(llvm::StringRef text, const clang::LangOptions &language, bool keepWords);

  /// The conditionals around `offset`, outermost first. An include guard is none.
  llvm::SmallVector<const Conditional *, 2> conditionalsAround(unsigned offset) const;
  /// The innermost conditional branch around `offset`.
  const Range *branchAround(unsigned offset) const;
  llvm::ArrayRef<Directive> directivesIn(Range range) const;
  llvm::ArrayRef<Word> wordsIn(Range range) const;
  /// A directive in `range` whose conditional does not lie wholly there, or null.
  const Directive *findUnmatched(Range range) const;

  std::vector<Directive> all;
  /// In the order in which they start.
  std::vector<Conditional> conditionals;
  /// Indices into `all` of each macro's #define and #undef lines.
  llvm::StringMap<llvm::SmallVector<unsigned, 1>> definitions;
  /// The names that are defined, and those that the definitions use.
  llvm::StringSet<> mentioned;
  std::vector<Word> words;
  /// Whether __LINE__ or __COUNTER__ occurs at all.
  bool namesPosition = false;
};

/// Whether the macro's value depends on where it is written.
inline bool isPositional(llvm::StringRef name) {
  return name == "__LINE__" || name == "__COUNTER__";
}

/// Whether the function's arguments are only shown to the programmer.
inline bool isDiagnostic(llvm::StringRef name) {
  return name == "printf" || name == "fprintf" || name == "assert" || name == "__assert_fail";
}

} // namespace unspill
