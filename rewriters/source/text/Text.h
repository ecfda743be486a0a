// Source text that remembers where each of its bytes came from.
//
// Steps cut, copy and join Text freely. Findings and edits reach the original file's coordinates
// through the origins, however many steps lie in between.
#pragma once

#include "source/text/Invariant.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <cstdint>
#include <string>
#include <vector>

namespace unspill {

/// A byte offset into the program's pieces as they were read, end to end.
using Origin = std::uint32_t;

/// What a byte meant in the parse that the current step reads: the raw source location of the token
/// that it is a copy of, or of the declaration that it names.
using Mark = std::uint32_t;
/// New text, which may name only built-ins and what its own transaction declares.
inline constexpr Mark Unmarked = 0;
/// New text whose names are meant to bind to whatever they find where it lands.
inline constexpr Mark Vouched = ~Mark{0};

/// Half-open, in bytes.
struct Range {
  unsigned begin = 0;
  unsigned end = 0;

  unsigned size() const { return end - begin; }
  bool contains(unsigned offset) const { return begin <= offset && offset < end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  auto operator<=>(const Range &) const = default;
};

/// Lines end in '\n' alone. Document restores the file's own line endings.
class Text {
public:
  Text() = default;
  Text(std::string fresh)
      : bytes(std::move(fresh)), origins(bytes.size(), Unknown), marks(bytes.size(), Unmarked) {}
  Text(const char *fresh) : Text(std::string(fresh)) {}
  Text(llvm::StringRef fresh) : Text(fresh.str()) {}

  /// The original bytes that start at `first`.
  static Text original(llvm::StringRef bytes, Origin first);
  /// New bytes that stand for what is at `origin`, as an expansion stands for its macro call.
  static Text standingFor(llvm::StringRef bytes, Origin origin);

  llvm::StringRef str() const { return bytes; }
  unsigned size() const { return bytes.size(); }
  bool empty() const { return bytes.empty(); }
  Text slice(Range range) const;
  void truncate(unsigned size) {
    bytes.resize(size);
    origins.resize(size);
    marks.resize(size);
  }
  Text &append(const Text &other, Range range);
  Text &operator+=(const Text &other) { return append(other, {0, other.size()}); }
  friend Text operator+(Text left, const Text &right) { return std::move(left += right); }

  /// Compares the origins too.
  bool operator==(const Text &other) const {
    return bytes == other.bytes && origins == other.origins;
  }

  /// The same text as a duplicate, whose original stays where it is.
  Text duplicate() const;
  /// The origin of a byte or, for a new one, of the nearest byte that has one.
  Origin origin(unsigned offset) const;
  /// Whether the byte is the original one, not new text or a duplicate.
  bool isOriginal(unsigned offset) const { return origins[offset] < Duplicate; }

  Mark mark(unsigned offset) const { return marks[offset]; }
  /// The same text with one mark for every byte.
  Text meaning(Mark mark) const;
  /// Marks the bytes as those that a parse has at `first` and after.
  void markFrom(Mark first);

private:
  static constexpr Origin Unknown = ~Origin{0};
  static constexpr Origin Duplicate = Origin{1} << 31;

  std::string bytes;
  std::vector<Origin> origins;
  std::vector<Mark> marks;
};

/// Joins the parts that are not empty.
Text join(llvm::ArrayRef<Text> parts, llvm::StringRef separator);
inline Text lines(llvm::ArrayRef<Text> parts) { return join(parts, "\n"); }

/// Adds `prefix` to, or removes it from, every line but the first.
Text indent(const Text &text, llvm::StringRef prefix);
Text dedent(const Text &text, llvm::StringRef prefix);
Text trim(const Text &text);

/// The blanks that start the line on which `offset` lies.
llvm::StringRef indentationAt(llvm::StringRef text, unsigned offset);

} // namespace unspill
