// Runs matchers that are written as for clang-query, with some more for kernels.
#pragma once

#include "language/Language.h"
#include "source/parse/Unit.h"
#include "unspill/Settings.h"

#include <clang/AST/ASTTypeTraits.h>

#include <map>

namespace unspill {

struct MatcherCheck {
  /// The names that it gives to .bind().
  std::vector<std::string> bound;
  /// Empty if the matcher is valid.
  std::string error;
  size_t errorOffset = 0;
};

MatcherCheck checkMatcher(llvm::StringRef matcher);

struct Match {
  clang::DynTypedNode node;
  std::map<std::string, clang::DynTypedNode, std::less<>> bound;
};

/// The matches among `function` and all that it holds, parents first. `matcher` must be valid.
std::vector<Match> findMatches(const Unit &unit, llvm::StringRef matcher,
                               const clang::FunctionDecl &function, const GroupSize &size);

} // namespace unspill
