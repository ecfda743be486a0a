#include "language/cuda/Cuda.h"

#include <clang/Basic/CharInfo.h>

namespace unspill {

std::string inCudaTerms(llvm::StringRef message) {
  // Of two that start alike, the longer comes first.
  static constexpr std::pair<llvm::StringRef, llvm::StringRef> Terms[] = {
      {"scratch memory", "local memory"},
      {"__local memory", "shared memory"},
      {"__local", "__shared__"},
      {"__constant", "__constant__"},
      {"a __global buffer", "global memory"},
      {"work-item", "thread"},
      {"work-group", "block"},
      {"group", "block"},
      {"program scope", "file scope"}};
  std::string result;
  while (!message.empty()) {
    const auto isPartOfWord = [](char c) {
      return clang::isAsciiIdentifierContinue(c) || c == '-';
    };
    const bool startsWord = result.empty() || !isPartOfWord(result.back());
    // The author's own text stands in quotes, and the names of options have hyphens.
    size_t kept = startsWord && message.front() == '\'' ? message.find('\'', 1) + 1 : 0;
    const auto *term = llvm::find_if(Terms, [&](const auto &entry) {
      llvm::StringRef rest = message;
      if (!startsWord || !rest.consume_front(entry.first))
        return false;
      rest.consume_front("s");
      return rest.empty() || !isPartOfWord(rest.front());
    });
    if (term != std::end(Terms)) {
      result += term->second;
      message = message.drop_front(term->first.size());
      continue;
    }
    kept = std::max<size_t>(kept, 1);
    result += message.take_front(kept);
    message = message.drop_front(kept);
  }
  return result;
}

} // namespace unspill
