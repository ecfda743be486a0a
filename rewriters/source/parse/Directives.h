// The preprocessor directives of one file, in active and inactive branches alike.
#pragma once

#include "source/text/Text.h"

#include <clang/Basic/LangOptions.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

namespace unspill {

struct Directive {
  enum Kind { If, Else, EndIf, Define, Undef, Include, Other };
  Kind kind = Other;
  Range range;
  /// The macro that it defines, undefines or tests first.
  std::string name;
  /// The other identifiers of a definition, without its parameters.
  std::vector<std::string> mentions;
  bool pastes = false;
};

struct Word {
  unsigned offset;
  llvm::StringRef text;
};

struct Directives {
  /// `text` must be followed by a null byte. `words` point into it and are kept only on request.
  Directives(llvm::StringRef text, const clang::LangOptions &language, bool keepWords);

  /// The innermost conditional branch around `offset`. An include guard is none.
  const Range *branchAround(unsigned offset) const;

  std::vector<Directive> all;
  /// In the order in which they start.
  std::vector<Range> branches;
  /// Indices into `all` of each macro's #define and #undef lines.
  llvm::StringMap<llvm::SmallVector<unsigned, 1>> definitions;
  llvm::StringSet<> mentioned;
  std::vector<Word> words;
};

} // namespace unspill
