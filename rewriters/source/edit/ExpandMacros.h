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

/// Expands the calls that start at `offsets`. Refuses one that a build can define freely.
Outcome expandMacros(Edits &edits, const std::set<unsigned> &offsets, Depth depth);

} // namespace unspill
