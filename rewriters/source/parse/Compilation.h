// One run of Clang's parser over one buffer, within limits.
#pragma once

#include "source/parse/Files.h"
#include "source/parse/Unit.h"

namespace clang {
class CompilerInvocation;
} // namespace clang

namespace unspill {

/// Everything but the text that decides what a parse gives.
struct Setup {
  std::shared_ptr<const clang::CompilerInvocation> invocation;
  /// The directive that includes the built-ins' declarations.
  std::string builtins;
  /// The build options that define macros, as directives.
  std::string definitions;
  /// Equal where the same built-ins are declared, and where all of the setup is equal.
  std::string builtinsKey, key;
  /// What a compiler would reject in the build options.
  std::vector<std::string> errors;
};

struct Request {
  const Setup &setup;
  std::string path;
  std::string buffer;
  /// Directives to run first.
  std::string predefines;
  /// The path of a precompiled header to start from, if any.
  std::string precompiled;
};

/// Fills in `parse`, but for its text. Past a limit the tree is empty and an error says why.
void compile(Request request, const llvm::IntrusiveRefCntPtr<Files> &files, Parse &parse);

/// The same, and returns the result as a precompiled header, which is empty after an error.
llvm::SmallVector<char, 0> precompile(Request request, const llvm::IntrusiveRefCntPtr<Files> &files,
                                      Parse &parse, llvm::StringRef outputPath);

/// Overwrites `range` with `start` and then blanks. Lines keep their numbers and bytes their
/// offsets.
void blankOut(std::string &buffer, Range range, llvm::StringRef start = {});

} // namespace unspill
