// Finds words, and finds and removes comments.
#pragma once

#include "source/text/Text.h"

#include <clang/Basic/LangOptions.h>

namespace unspill {

/// `text` must be followed by a null byte, and `range` must start between tokens.
std::vector<Range> findComments(llvm::StringRef text, Range range,
                                const clang::LangOptions &language);

/// The identifiers of a text.
std::vector<Range> findWords(llvm::StringRef text, const clang::LangOptions &language);

/// `code` without its comments and blank lines. Comments that suppress a rule stay.
Text withoutComments(const Text &code, const clang::LangOptions &language);

} // namespace unspill
