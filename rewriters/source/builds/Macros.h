// Where a program's macros are defined, and which of them another build could define otherwise.
#pragma once

#include "source/parse/Directives.h"
#include "source/parse/Unit.h"

namespace unspill {

class Macros {
public:
  explicit Macros(const Unit &unit);

  /// A file that the build reads. The text has index 0.
  struct File {
    llvm::StringRef text;
    std::uint64_t hash = 0;
    const Directives *directives = nullptr;
    /// The file that has its #include, and the place there; -1 if the options include it.
    int includer = -1;
    unsigned includedAt = 0;
    /// Whether a build could find another file in its place.
    bool hasVariants = false;
  };
  struct Position {
    int file;
    unsigned offset;
  };

  llvm::ArrayRef<File> files() const { return all; }
  const Directives &main() const { return ownDirectives; }
  /// Nothing for a place in a built-in header or on the command line.
  std::optional<Position> positionOf(clang::SourceLocation location) const;
  /// The conditionals that decide whether the build reads `position`, with the file of each.
  llvm::SmallVector<std::pair<int, const Conditional *>, 2>
  conditionalsOver(Position position) const;
  /// Whether other programs have other text there.
  bool varies(Position position) const;
  bool anyVaries() const;
  /// Whether some build, or another program with the same piece, sees `use` but not `definition`.
  bool isConditional(clang::SourceLocation definition, clang::SourceLocation use) const;

  /// Visits every #define and #undef of `name` in the files that this build reads.
  void forEachDefinition(llvm::StringRef name,
                         llvm::function_ref<void(Position, const Directive &)> visit) const;

  enum class Kind {
    /// The same in every build, or no macro at all.
    Fixed,
    /// Conditionals choose among its definitions, so each can be looked at.
    Chosen,
    /// The same, and each of them is an integer.
    Number,
    /// The build can give it any definition.
    Open,
  };
  Kind kindOf(llvm::StringRef name) const;
  /// Whether the definition only stands in for one that the build does not give.
  bool isDefault(Position position, const Directive &definition) const;

  /// Whether some #define, active or not, has this name, or one in the text uses it freely.
  bool isMentionedByAMacro(llvm::StringRef name) const;
  /// Whether text that this build does not parse names a function other than to declare it.
  bool isNamedUnseen(llvm::StringRef function) const;
  /// The words of the text whose value, in some build, depends on where they stand and can reach a
  /// result.
  std::vector<Word> positionalWords() const;
  /// Whether this build reads any code or definition in the arm, a range of the text.
  bool takes(Range arm) const;
  /// Where the first token at or after `offset` is written.
  unsigned firstTokenFrom(unsigned offset) const;

private:
  Kind findKind(llvm::StringRef name) const;
  bool isNamedByOption(const File &header) const;

  const Unit &unit;
  Directives ownDirectives;
  std::vector<File> all;
  std::vector<std::shared_ptr<const Directives>> shared;
  mutable llvm::DenseMap<clang::FileID, int> indices;
  mutable llvm::StringMap<Kind> kinds;
  mutable std::optional<llvm::StringSet<>> unseenNames;
};

} // namespace unspill
