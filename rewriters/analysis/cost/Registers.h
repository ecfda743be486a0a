// Estimates of register pressure, in 32-bit words per work-item.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// The words that a value of this type takes in registers, where each scalar takes at least one.
unsigned wordsOf(const clang::ASTContext &ast, clang::QualType type);

/// The most words that the function's variables hold at once, with those of the helpers that it is
/// calling. A private array counts only if `inRegisters` accepts it.
unsigned liveWords(const Unit &unit, const clang::FunctionDecl &function,
                   llvm::function_ref<bool(const clang::VarDecl *)> inRegisters = {});

/// The most words that the callers of a helper hold while it runs. Zero for a kernel.
unsigned wordsHeldByCallers(const Unit &unit, const clang::FunctionDecl &function);

} // namespace unspill
