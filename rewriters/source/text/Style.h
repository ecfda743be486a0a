// How the file's author lays code out, so that new code looks the same.
#pragma once

#include "source/text/Text.h"

namespace unspill {

class Style {
public:
  explicit Style(llvm::StringRef text);

  /// "local" or "__local", and likewise for the other address spaces.
  std::string keyword(llvm::StringRef plain) const;
  /// "if (condition)" or "if(condition)", and likewise for the other statements.
  Text header(llvm::StringRef keyword, const Text &inside) const;
  /// `head`, which may be empty, and then `body` in braces.
  Text block(const Text &head, const Text &body) const;
  /// The same without the head, for text that goes right after one.
  Text bracesAfterHeader(const Text &body) const;
  /// `head` with one statement under it and no braces.
  Text under(const Text &head, const Text &statement) const;
  /// An if statement. `otherwise` may be empty.
  Text branch(const Text &condition, const Text &then, const Text &otherwise = {}) const;
  /// `first`, an if statement with no else, and then `else` and `second`, another.
  Text elseIf(const Text &first, const Text &second) const;
  /// `body` as a statement that `break` leaves.
  Text once(const Text &body) const;
  /// Joins `items` with `separator` after `head`, breaking lines that grow long.
  Text wrap(const Text &head, llvm::ArrayRef<Text> items, llvm::StringRef separator) const;

  llvm::StringRef indentStep() const { return step; }

private:
  std::string step = "    ";
  bool underscores = true;
  bool braceOnOwnLine = false;
  bool spaceAfterKeyword = true;
};

} // namespace unspill
