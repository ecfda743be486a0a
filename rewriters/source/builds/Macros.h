// What other builds of the same text could see differently: conditionals and configurable macros.
#pragma once

#include "source/parse/Directives.h"
#include "source/parse/Unit.h"

#include <llvm/ADT/StringSet.h>

namespace unspill {

class Macros {
public:
  explicit Macros(const Unit &unit);

  /// Whether another build could give the macro another meaning at `use`: it comes from the build
  /// options, or is defined in a conditional that `use` is outside of.
  bool isConfigurable(const clang::IdentifierInfo *macro, clang::SourceLocation use) const;
  /// Whether some build, or another program with the same piece, sees `use` but not `definition`.
  bool isConditional(clang::SourceLocation definition, clang::SourceLocation use) const;

  /// The definition in force at `location`. Clang's own answer is wrong across precompiled headers.
  const clang::MacroInfo *definitionAt(const clang::IdentifierInfo *macro,
                                       clang::SourceLocation location) const;

  struct Expansion {
    const clang::IdentifierInfo *macro;
    /// Whether the range is exactly one expansion of this object-like macro.
    bool isWhole;
  };
  /// The outermost configurable macro that supplies the token at `location`. `last`, if given, is
  /// the end of a range that starts at `location`.
  std::optional<Expansion> configurableMacroAt(clang::SourceLocation location,
                                               clang::SourceLocation last = {}) const;
  /// Whether another build could give the variable, or its elements, another type.
  bool hasConfigurableType(const clang::DeclaratorDecl *variable) const;
  bool isConfigurable(clang::TypeLoc type) const;

  /// Refuses if text in `range` that this build does not see could mention one of `names`.
  Outcome checkNoHiddenUse(Range range, const llvm::StringSet<> &names) const;
  bool mayHideUseOf(Range range, llvm::StringRef name) const;
  /// Refuses unless each conditional in `range` chooses whole statements or parts of expressions,
  /// so that all builds agree on the loops and branches outside them.
  Outcome checkSameControlFlow(Range range) const;
  /// Whether a directive other than a pragma lies in `range`, which may be in any file.
  bool hasDirectives(clang::SourceRange range) const;
  /// Refuses unless the text in `range` can be moved, repeated or deleted as a whole: it defines
  /// no macro, includes no file, and holds only whole conditionals.
  Outcome checkMovable(Range range) const;
  /// Refuses if `range` holds any conditional directive, or is not movable.
  Outcome checkUnconditional(Range range) const;
  /// Whether `inner` lies in a conditional that starts within `outer`.
  bool isConditionalWithin(unsigned inner, Range outer) const;

  llvm::ArrayRef<Directive> directivesIn(Range range) const;
  /// The identifiers and keywords written in `range`, active or not.
  llvm::ArrayRef<Word> wordsIn(Range range) const;
  /// Where the first token at or after `offset` is written.
  unsigned firstTokenFrom(unsigned offset) const;
  /// Whether any #define of the main text, active or not, has this name or uses it freely.
  bool isMentionedByAMacro(llvm::StringRef name) const;

private:
  /// A place in the text or in an included file.
  struct Position {
    const Directives *file;
    unsigned offset;
  };
  /// A place, and then each #include that leads to it.
  using Path = llvm::SmallVector<Position, 4>;

  const Directives &directivesOf(clang::FileID file) const;
  const Directives &directivesOf(llvm::StringRef text, std::uint64_t hash) const;
  Path pathTo(clang::SourceLocation location) const;
  bool isConditional(const Path &definition, clang::SourceLocation use) const;
  /// Visits every #define and #undef of `name` in the files that this build reads.
  void forEachDefinition(llvm::StringRef name,
                         llvm::function_ref<void(const Path &, const Directive &)> visit) const;
  /// The words in `range` that the parser did not see: inactive ones, and names of macros.
  llvm::ArrayRef<Word> unseenWordsIn(Range range) const;
  bool mayMention(llvm::StringRef word, bool hidden, clang::SourceLocation use,
                  const llvm::StringSet<> &names, llvm::StringSet<> &seen) const;

  const Unit &unit;
  Directives main;
  mutable std::optional<std::vector<Word>> unseen;
  mutable llvm::DenseMap<clang::FileID, const Directives *> byFile;
  mutable std::unordered_map<std::uint64_t, std::shared_ptr<const Directives>> byHash;
  mutable llvm::DenseMap<std::pair<const void *, const void *>, bool> configurable;
};

} // namespace unspill
