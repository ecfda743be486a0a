// Whether a variable's value can still be read.
#pragma once

#include "source/parse/Unit.h"

namespace clang {
class CFG;
} // namespace clang

namespace unspill {

/// With every expression as an element, and with the edges that this build's constants rule out.
/// Null if Clang cannot build it.
clang::CFG *flowGraphOf(const Unit &unit, const clang::FunctionDecl &function);

/// Whether the value that `variable`, a plain one, has after `statement` is certainly never read,
/// unless in `except`.
bool isDeadAfter(const Unit &unit, const clang::VarDecl *variable, const clang::Stmt *statement,
                 llvm::ArrayRef<const clang::Stmt *> except = {});

} // namespace unspill
