// The text of a helper, adapted to stand at one of its calls.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// Sets `code` to statements that do what `call` does and assign its value to `result`, which is
/// empty if the value is not wanted. Takes the call's arguments.
Outcome inlineBody(Edits &edits, const clang::CallExpr *call, const std::string &result,
                   Text &code);

} // namespace unspill
