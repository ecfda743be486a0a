// NOLINT comments, as clang-tidy spells them.
#pragma once

#include "source/text/Text.h"

namespace unspill {

/// Whether a NOLINT, NOLINTNEXTLINE or NOLINTBEGIN comment switches `unspill-<rule>` off for the
/// line that holds `offset`.
bool isSuppressed(llvm::StringRef text, unsigned offset, llvm::StringRef rule);

/// `code` between comments that switch every rule off.
Text suppressed(const Text &code);

} // namespace unspill
