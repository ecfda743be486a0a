// Everything in a program's files that can have a say in what a function means, in any build.
#pragma once

#include "source/builds/Macros.h"

#include <llvm/ADT/SetVector.h>

namespace unspill {

struct Dependencies {
  /// The names in its code, and in the declarations and macros that those lead to.
  llvm::StringSet<> words;
  /// The conditionals that choose any of that text, with the index of each one's file.
  llvm::SetVector<std::pair<int, const Conditional *>> conditionals;
  /// The declarations at file scope that it reaches in this build.
  llvm::DenseSet<const clang::Decl *> declarations;
};

/// `added` are further names that the function is about to use.
Dependencies dependenciesOf(const Unit &unit, const clang::FunctionDecl &function,
                            llvm::ArrayRef<Word> added);

} // namespace unspill
