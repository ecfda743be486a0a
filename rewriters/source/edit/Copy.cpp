#include "source/edit/Copy.h"

#include "source/text/Comments.h"

#include <clang/Lex/Lexer.h>

using namespace clang;

namespace unspill {

Copy::Copy(const Unit &unit, const FunctionDecl &function, Origin origin)
    : unit(unit), function(function), origin(origin),
      id(unit.sources().getFileID(function.getBody()->getBeginLoc())),
      buffer(unit.sources().getBufferData(id)) {
  invariant(unit.isWritten(function.getBody()->getBeginLoc()), "a copied body is written out");
}

unsigned Copy::start() const {
  // A lambda is said to begin after its parameters.
  return std::min(unit.offset(function.getBeginLoc()), unit.offset(function.getLocation()));
}

std::optional<Range> Copy::tokenAt(SourceLocation location) const {
  const SourceManager &sources = unit.sources();
  const SourceLocation spelled = sources.getSpellingLoc(location);
  const auto [in, offset] = sources.getDecomposedLoc(spelled);
  if (in != id || offset < start() || offset > unit.offset(function.getEndLoc()))
    return std::nullopt;
  return Range{offset,
               offset + Lexer::MeasureTokenLength(spelled, sources, unit.ast().getLangOpts())};
}

std::vector<Range> Copy::words() const {
  const unsigned begin = start();
  std::vector<Range> ranges =
      findWords(buffer.slice(begin, unit.offset(function.getEndLoc())), unit.ast().getLangOpts());
  for (Range &range : ranges)
    range = {begin + range.begin, begin + range.end};
  return ranges;
}

std::optional<Range> Copy::semicolonOf(const Stmt *statement) const {
  const auto after = [&](SourceLocation at) {
    return Lexer::findNextToken(at, unit.sources(), unit.ast().getLangOpts());
  };
  auto next = after(unit.sources().getExpansionRange(statement->getEndLoc()).getEnd());
  while (next && next->is(tok::r_paren))
    next = after(next->getLocation());
  return next && next->is(tok::semi) ? tokenAt(next->getLocation()) : std::nullopt;
}

void Copy::replace(Range range, Text text) {
  std::erase_if(changes, [&](const auto &change) { return range.contains(change.first); });
  changes[range] = std::move(text);
}

Text Copy::text(Range range) const {
  const auto plain = [&](Range part) {
    if (id == unit.sources().getMainFileID())
      return unit.text().slice(part).duplicate();
    Text bytes = Text::standingFor(buffer.slice(part.begin, part.end), origin);
    bytes.markFrom(unit.sources().getComposedLoc(id, part.begin).getRawEncoding());
    Text lines;
    for (const StringRef run : llvm::split(bytes.str(), '\r')) {
      const unsigned start = run.data() - bytes.str().data();
      lines.append(bytes, {start, start + static_cast<unsigned>(run.size())});
    }
    return lines;
  };
  Text whole;
  for (const auto &[where, replacement] : changes)
    if (range.contains(where)) {
      whole += plain({range.begin, where.begin}) + replacement;
      range.begin = where.end;
    }
  return whole + plain(range);
}

} // namespace unspill
