// Writes macro calls out in the text.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

enum class Depth {
  /// The macros that it uses in turn keep their names.
  OneLevel,
  /// The outermost call around it, down to plain tokens.
  Full,
};

/// Expands the calls that start at `offsets`. Refuses one that another build could define
/// differently.
Outcome expandMacros(Edits &edits, const std::set<unsigned> &offsets, Depth depth);

/// Whether a function is made of the same tokens in two parses.
bool haveSameTokens(const Unit &left, const clang::FunctionDecl &inLeft, const Unit &right,
                    const clang::FunctionDecl &inRight);

} // namespace unspill
