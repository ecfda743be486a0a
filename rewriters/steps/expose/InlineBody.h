// The text of a helper, adapted to stand at one of its calls.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// Sets `code` to statements that do what `call` does and assign its value to `result`, which is
/// empty if the value is not wanted. Takes the call's arguments.
/// If the call gives a reference, `result` is a pointer. `type` is set to the type of `result`.
Outcome inlineBody(Edits &edits, const clang::CallExpr *call, const std::string &result, Text &type,
                   Text &code);

/// For the names of its labels and its result.
std::string stemOf(const clang::FunctionDecl &helper);

/// Replaces the call of a C++ helper that only returns an expression by that expression, where that
/// needs no variables. Returns whether it did.
bool inlineAsExpression(Edits &edits, const clang::CallExpr *call);

/// Sets `code` to statements that do to `object`, once it is declared, what its constructor does.
Outcome inlineConstructor(Edits &edits, const clang::VarDecl *object, Text &code);

} // namespace unspill
