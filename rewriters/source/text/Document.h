// Translates between a program's pieces and the one Text that the steps work on.
#pragma once

#include "source/text/Refusal.h"
#include "unspill/Program.h"

namespace unspill {

/// Replaces a range of origins.
struct Change {
  Range range;
  std::string text;
};

class Document {
public:
  explicit Document(const Program &program);

  /// The pieces end to end, without byte-order marks and carriage returns.
  Text text() const;
  /// What turns the pieces into `edited`, in order and with the files' own line endings.
  std::vector<Change> changes(const Text &edited) const;

  /// Whether the range lies within one editable piece.
  bool isEditable(Range range) const;
  Edit edit(const Change &change) const;
  const std::string &pathOf(Origin origin) const { return program.pieces[pieceAt(origin)].path; }
  Location location(const Place &place) const;

private:
  size_t pieceAt(Origin origin) const;
  size_t pieceOf(Range range) const;
  bool isHidden(Origin origin) const;
  void addChange(std::vector<Change> &changes, Range range, llvm::StringRef fresh) const;

  const Program &program;
  std::string bytes;
  /// Where each piece starts, then the end of the last.
  std::vector<Origin> starts;
};

} // namespace unspill
