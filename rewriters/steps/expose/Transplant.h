// Makes the text of a C++ helper mean the same inside another function: its template's parameters,
// its object and the names of its namespace or class.
//
//   void push(T x) { items[size++] = x; }   =>   void push(int x) { s.items[s.size++] = x; }
#pragma once

#include "steps/expose/TemplateArguments.h"

namespace unspill {

/// `object` is what `*this` stands for. It must have no effects, and bind as tightly as a name.
Outcome transplant(const Edits &edits, const clang::FunctionDecl &helper, const Text &object,
                   Copy &copy);

/// Refuses unless the body of the lambda that `call` calls can read its captures where it is
/// called.
Outcome checkCaptures(const Edits &edits, const clang::CallExpr *call);

/// The lambda that `call` calls through the variable that it initialises; null for any other call.
const clang::CallExpr *closureCalledBy(const clang::CallExpr *call);

} // namespace unspill
