// What the preprocessor did with the main text, which the AST does not keep.
#pragma once

#include "source/text/Text.h"

#include <clang/Lex/Preprocessor.h>

namespace unspill {

struct ExpandedToken {
  clang::SourceLocation location;
  clang::tok::TokenKind kind;
  /// Where the outermost macro call that yields it starts, or else where the token does.
  unsigned expansion;
  /// Where it is written, if in the text or in a macro argument there, or else the innermost
  /// call in the text that yields it.
  unsigned offset;
};

/// A macro call whose name is written in the main text.
struct MacroCall {
  Range range;
  const clang::IdentifierInfo *name;
  const clang::MacroInfo *macro;
  /// Whether it or a macro that it calls uses # or ##.
  bool pastes = false;
  /// For an outermost call: every macro that expanding it reaches.
  llvm::SmallVector<const clang::IdentifierInfo *, 2> reaches;
};

struct Trace {
  /// Must be called before the main file is lexed. The trace must not move afterwards.
  void attach(clang::Preprocessor &preprocessor);
  /// Must be called for every token that reaches the parser.
  void record(const clang::Token &token, const clang::SourceManager &sources);

  /// The call whose name starts at `offset`.
  const MacroCall *callAt(unsigned offset) const;
  /// The calls that contain `range`, outermost first.
  llvm::SmallVector<const MacroCall *, 2> callsAround(Range range) const;
  /// The tokens whose `expansion` lies in `range`.
  llvm::ArrayRef<ExpandedToken> tokensIn(Range range) const;
  /// How many times the text in `range` reaches the parser: 0 if it is inactive or a dropped
  /// argument, more than 1 if it is an argument that its macro repeats.
  unsigned timesExpanded(Range range) const;

  std::vector<ExpandedToken> tokens;
  /// Outermost calls in source order, each followed by the calls in its arguments.
  std::vector<MacroCall> calls;
  /// Indices into `calls`.
  std::vector<unsigned> outermost;
};

} // namespace unspill
