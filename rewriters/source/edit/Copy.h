// Edits a copy of a function, which may be in an included file and so out of the reach of Edits.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

class Copy {
public:
  /// The function's braces must be written out. Text from another file stands for `origin`.
  Copy(const Unit &unit, const clang::FunctionDecl &function, Origin origin);

  /// All of the file that the function is in. Ranges are offsets into it.
  llvm::StringRef file() const { return buffer; }
  /// Where a token is written, if that is in the function's own text.
  std::optional<Range> tokenAt(clang::SourceLocation location) const;
  /// The identifiers that are written in the function.
  std::vector<Range> words() const;
  /// The semicolon that ends a statement, if that is written out.
  std::optional<Range> semicolonOf(const clang::Stmt *statement) const;

  /// Earlier changes within the range are dropped.
  void replace(Range range, Text text);
  /// With the changes that lie within the range.
  Text text(Range range) const;

private:
  unsigned start() const;

  const Unit &unit;
  const clang::FunctionDecl &function;
  const Origin origin;
  const clang::FileID id;
  const llvm::StringRef buffer;
  std::map<Range, Text> changes;
};

} // namespace unspill
