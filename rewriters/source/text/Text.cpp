#include "source/text/Text.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <numeric>

namespace unspill {
namespace {

/// Copies `text`, letting `startLine` begin each later line and say how many bytes to drop from
/// it. A line that continues another is left alone: it may be the inside of a string.
Text mapLines(const Text &text, llvm::function_ref<unsigned(Text &, llvm::StringRef)> startLine) {
  const llvm::StringRef bytes = text.str();
  Text result;
  unsigned done = 0;
  for (size_t end = bytes.find('\n'); end != llvm::StringRef::npos; end = bytes.find('\n', done)) {
    result.append(text, {done, static_cast<unsigned>(end + 1)});
    done = end + 1;
    if (end == 0 || bytes[end - 1] != '\\')
      done += startLine(result, bytes.substr(done));
  }
  return std::move(result.append(text, {done, text.size()}));
}

} // namespace

Text Text::original(llvm::StringRef bytes, Origin first) {
  Text text(bytes);
  std::iota(text.origins.begin(), text.origins.end(), first);
  return text;
}

Text Text::standingFor(llvm::StringRef bytes, Origin origin) {
  Text text(bytes);
  text.origins.assign(bytes.size(), origin | Duplicate);
  return text;
}

Text Text::slice(Range range) const { return std::move(Text().append(*this, range)); }

Text &Text::append(const Text &other, Range range) {
  invariant(range.begin <= range.end && range.end <= other.size(), "a range lies within its text");
  bytes.append(other.bytes, range.begin, range.size());
  origins.insert(origins.end(), other.origins.begin() + range.begin,
                 other.origins.begin() + range.end);
  marks.insert(marks.end(), other.marks.begin() + range.begin, other.marks.begin() + range.end);
  return *this;
}

Text Text::meaning(Mark mark) const {
  Text text = *this;
  text.marks.assign(size(), mark);
  return text;
}

void Text::markFrom(Mark first) { std::iota(marks.begin(), marks.end(), first); }

Text Text::duplicate() const {
  Text text = *this;
  for (Origin &origin : text.origins)
    origin |= Duplicate;
  return text;
}

Origin Text::origin(unsigned offset) const {
  for (size_t at = offset; at < origins.size() && (at == offset || bytes[at] != '\n'); ++at)
    if (origins[at] != Unknown)
      return origins[at] & ~Duplicate;
  for (size_t at = std::min<size_t>(offset, origins.size()); at-- > 0;)
    if (origins[at] != Unknown)
      return origins[at] & ~Duplicate;
  return 0;
}

Text join(llvm::ArrayRef<Text> parts, llvm::StringRef separator) {
  const Text between(separator);
  Text result;
  for (const Text &part : parts) {
    if (!result.empty() && !part.empty())
      result += between;
    result += part;
  }
  return result;
}

Text indent(const Text &text, llvm::StringRef prefix) {
  const Text blanks(prefix);
  return mapLines(text, [&](Text &result, llvm::StringRef line) {
    if (!line.starts_with("\n"))
      result += blanks;
    return 0U;
  });
}

Text dedent(const Text &text, llvm::StringRef prefix) {
  return mapLines(text, [&](Text &, llvm::StringRef line) -> unsigned {
    return std::mismatch(prefix.begin(), prefix.end(), line.begin(), line.end()).first -
           prefix.begin();
  });
}

Text trim(const Text &text) {
  const llvm::StringRef inner = text.str().trim();
  const unsigned begin = inner.begin() - text.str().begin();
  return text.slice({begin, begin + static_cast<unsigned>(inner.size())});
}

llvm::StringRef indentationAt(llvm::StringRef text, unsigned offset) {
  const llvm::StringRef line = text.substr(text.rfind('\n', offset) + 1);
  return line.take_while([](char c) { return c == ' ' || c == '\t'; });
}

} // namespace unspill
