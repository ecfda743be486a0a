// Adapts the helpers under a function to variables that have moved to another memory.
//
// A static helper that nothing else calls is changed where it stands. Any other keeps its signature
// and gets one copy, with its conditionals intact.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

/// A function as it will be for one choice of the parameters that receive moved variables.
struct Variant {
  const clang::FunctionDecl *function;
  std::set<const clang::ParmVarDecl *> bound;
  /// The new parameters that it, or a helper under it, needs, by their numbers.
  std::set<size_t> extras;
  /// The mentions that Specialization::follows accepted.
  std::vector<const clang::DeclRefExpr *> mentions;
};

struct Specialization {
  /// For the names of copies.
  std::string suffix;
  /// Whether a name in the variant stands for a moved variable. May add to its `extras`.
  llvm::function_ref<bool(const clang::DeclRefExpr *, Variant &)> follows;
  llvm::function_ref<void(const Variant &)> editBody;
  /// Null if a parameter can take a moved variable as it is.
  llvm::function_ref<void(const clang::ParmVarDecl *)> redeclare;
  /// The declaration of a new parameter, and what a caller passes for it.
  llvm::function_ref<Text(size_t)> parameter, argument;
};

void specializeHelpers(Edits &edits, const Specialization &specialization);

/// Replaces one token, which a macro may have to be written out for.
void replaceToken(Edits &edits, clang::SourceLocation token, const Text &text);

} // namespace unspill
