// A file as a row of declarations, found from its raw tokens so that inactive ones count too.
#pragma once

#include "source/text/Text.h"

#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/StringMap.h>

namespace unspill {

/// The tokens up to a semicolon, or the end of a function, at file scope.
struct Chunk {
  Range range;
  /// Its identifiers, without those of directives.
  std::vector<std::string> words;
  /// Whether it starts like the call of a macro, which may declare anything.
  bool mayDeclareAnything = false;
};

struct Chunks {
  /// `text` must be followed by a null byte.
  Chunks(llvm::StringRef text, const clang::LangOptions &language);

  /// The index of the chunk around `offset`, or of the next one.
  unsigned indexAt(unsigned offset) const;

  std::vector<Chunk> all;
  /// The chunks that may declare each name.
  llvm::StringMap<llvm::SmallVector<unsigned, 1>> declaring;
};

} // namespace unspill
