// What the files that include a shared text define can change what a rewrite of it means.
#pragma once

#include "source/builds/Dependencies.h"

namespace unspill {

/// Refuses if an includer gives a name that the function depends on, or is about to use, a
/// definition that the tree does not show and that is more than another value of an option.
Outcome checkIncluders(const Unit &unit, const clang::FunctionDecl &function,
                       const Dependencies &needs, llvm::ArrayRef<Word> added);

} // namespace unspill
