#include "source/text/Document.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace unspill {
namespace {

constexpr llvm::StringLiteral ByteOrderMark = "\xEF\xBB\xBF";

/// Changes with less than this between them read better as one.
constexpr unsigned ShortGap = 24;

} // namespace

Document::Document(const Program &program) : program(program) {
  for (const Piece &piece : program.pieces) {
    starts.push_back(bytes.size());
    bytes += piece.text;
  }
  starts.push_back(bytes.size());
}

size_t Document::pieceAt(Origin origin) const {
  return std::upper_bound(starts.begin(), starts.end() - 1, origin) - starts.begin() - 1;
}

size_t Document::pieceOf(Range range) const {
  const size_t piece = pieceAt(range.begin);
  const bool appends = range.size() == 0 && piece > 0 && range.begin == starts[piece];
  return appends && !program.pieces[piece].editable ? piece - 1 : piece;
}

bool Document::isHidden(Origin origin) const {
  if (bytes[origin] == '\r')
    return bytes[origin + 1] == '\n';
  if (llvm::isASCII(bytes[origin]))
    return false;
  const size_t piece = pieceAt(origin);
  return origin - starts[piece] < ByteOrderMark.size() &&
         program.pieces[piece].text.starts_with(ByteOrderMark);
}

Text Document::text() const {
  Text text;
  for (Origin begin = 0, end = 0; begin < bytes.size(); begin = ++end) {
    while (end < bytes.size() && !isHidden(end))
      ++end;
    text += Text::original(llvm::StringRef(bytes).slice(begin, end), begin);
  }
  return text;
}

void Document::addChange(std::vector<Change> &changes, Range range, llvm::StringRef fresh) const {
  const llvm::StringRef all = bytes;
  if (range.size() > 0 && bytes[range.end - 1] == '\r' && isHidden(range.end - 1))
    --range.end;
  while (range.size() > 0 && bytes[range.begin] != '\r' && isHidden(range.begin))
    ++range.begin;
  while (range.size() > 0 && bytes[range.end - 1] != '\r' && isHidden(range.end - 1))
    --range.end;
  if (range.size() == 0 && fresh.empty())
    return;

  const size_t lineEnd = std::min(all.find('\n', range.begin), all.rfind('\n'));
  const bool crlf = lineEnd != llvm::StringRef::npos && lineEnd > 0 && all[lineEnd - 1] == '\r';
  std::string text;
  for (const char c : fresh)
    text += c == '\n' && crlf ? llvm::StringRef("\r\n") : llvm::StringRef(&c, 1);

  // Re-indenting replaces blanks with the same blanks.
  llvm::StringRef rest = text;
  for (; range.size() > 0 && rest.starts_with(all[range.begin]) && llvm::isASCII(rest.front());
       ++range.begin)
    rest = rest.drop_front();
  for (; range.size() > 0 && rest.ends_with(all[range.end - 1]) && llvm::isASCII(rest.back());
       --range.end)
    rest = rest.drop_back();
  if (range.size() == 0 && rest.empty())
    return;

  if (!changes.empty()) {
    Change &last = changes.back();
    const llvm::StringRef gap = all.slice(last.range.end, range.begin);
    if (gap.size() < ShortGap && llvm::isASCII(gap) && pieceOf(last.range) == pieceOf(range)) {
      last.range.end = range.end;
      last.text += (gap + rest).str();
      return;
    }
  }
  changes.push_back({range, rest.str()});
}

std::vector<Change> Document::changes(const Text &edited) const {
  std::vector<Change> changes;
  Origin next = 0;
  unsigned freshFrom = 0;
  for (unsigned at = 0; at < edited.size(); ++at) {
    if (!edited.isOriginal(at))
      continue;
    const Origin origin = edited.origin(at);
    if (origin < next)
      continue;
    if (origin != next || freshFrom != at)
      addChange(changes, {next, origin}, edited.str().slice(freshFrom, at));
    next = origin + 1;
    freshFrom = at + 1;
  }
  addChange(changes, {next, starts.back()}, edited.str().substr(freshFrom));
  return changes;
}

bool Document::isEditable(Range range) const {
  const size_t piece = pieceOf(range);
  return program.pieces[piece].editable && range.end <= starts[piece + 1];
}

Edit Document::edit(const Change &change) const {
  const size_t index = pieceOf(change.range);
  const Piece &piece = program.pieces[index];
  return {piece.path, piece.offset + change.range.begin - starts[index], change.range.size(),
          change.text};
}

Location Document::location(const Place &place) const {
  if (const auto *elsewhere = std::get_if<Location>(&place))
    return *elsewhere;
  const Origin origin = std::get<Origin>(place);
  const size_t index = pieceAt(origin);
  const Piece &piece = program.pieces[index];
  const llvm::StringRef before = llvm::StringRef(piece.text).take_front(origin - starts[index]);
  const unsigned newlines = before.count('\n');
  const size_t column =
      newlines ? before.size() - before.rfind('\n') : piece.column + before.size();
  return {piece.path, piece.offset + before.size(), piece.line + newlines,
          static_cast<unsigned>(column)};
}

} // namespace unspill
