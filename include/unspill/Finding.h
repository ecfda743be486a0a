// What unspill has to say about a program, in the coordinates of the original files.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace unspill {

/// Lines and columns count from 1, and columns and offsets are in bytes.
struct Location {
  std::string path;
  std::size_t offset = 0;
  unsigned line = 0;
  unsigned column = 0;
};

struct Message {
  Location location;
  std::string text;
};

/// Replaces `length` bytes at `offset` of the file as it was read.
struct Edit {
  std::string path;
  std::size_t offset = 0;
  std::size_t length = 0;
  std::string text;
};

enum class Verdict {
  Fixable,
  /// Worth fixing, but left alone. The notes give the reason and, where there is one, the cure.
  Refused,
};

struct Finding {
  std::string rule;
  /// The kernel or helper that the finding is in.
  std::string function;
  Verdict verdict = Verdict::Refused;
  Message message;
  std::vector<Message> notes;
  /// Edits that belong together travel on the first of their findings, so a fixable finding may
  /// have none. No two edits of a program overlap.
  std::vector<Edit> edits;
};

} // namespace unspill
