#include "source/text/Suppression.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/GlobPattern.h>

namespace unspill {
namespace {

/// Whether the list of globs that may start `rest` covers `check`. No list covers everything.
bool covers(llvm::StringRef rest, llvm::StringRef check) {
  if (!rest.consume_front("("))
    return rest.empty() || !llvm::isAlnum(rest.front());
  for (const llvm::StringRef item : llvm::split(rest.split('\n').first.split(')').first, ','))
    if (auto glob = llvm::expectedToOptional(llvm::GlobPattern::create(item.trim()));
        glob && glob->match(check))
      return true;
  return false;
}

} // namespace

bool isSuppressed(llvm::StringRef text, unsigned offset, llvm::StringRef rule) {
  constexpr llvm::StringLiteral Mark = "NO"
                                       "LINT";
  const std::string check = "unspill-" + rule.str();
  const llvm::StringRef searched = text.take_front(text.find('\n', offset));
  int depth = 0;
  for (size_t at = searched.find(Mark); at != llvm::StringRef::npos;
       at = searched.find(Mark, at + 1)) {
    llvm::StringRef rest = searched.substr(at + Mark.size());
    const size_t lineEnd = searched.find('\n', at);
    const bool sameLine = lineEnd == llvm::StringRef::npos;
    if (rest.consume_front("BEGIN")) {
      depth += covers(rest, check);
    } else if (rest.consume_front("END")) {
      depth -= depth > 0 && covers(rest, check);
    } else if (rest.consume_front("NEXTLINE")) {
      if (!sameLine && searched.find('\n', lineEnd + 1) == llvm::StringRef::npos &&
          covers(rest, check))
        return true;
    } else if (sameLine && covers(rest, check)) {
      return true;
    }
  }
  return depth > 0;
}

Text suppressed(const Text &code) {
  const Text mark = Text("// NO") + "LINT";
  return lines({mark + "BEGIN(unspill-*)", code, mark + "END(unspill-*)"});
}

} // namespace unspill
