// What the source layer needs to know of a language: how to parse it, and what its builds can vary.
#pragma once

#include "source/parse/Compilation.h"
#include "unspill/Program.h"

namespace unspill {

class Frontend {
public:
  virtual ~Frontend() = default;

  using TrialParse = llvm::function_ref<std::vector<Parse::Error>(const Setup &)>;
  /// Of the ways in which compilers take `options`, the one under which `parse` gives the fewest
  /// errors. `directories` are searched for includes after the host's.
  virtual Setup setUp(const BuildOptions &options, llvm::ArrayRef<std::string> directories,
                      TrialParse parse) const = 0;
  virtual bool runsOnDevice(const clang::FunctionDecl &function) const = 0;
  virtual bool runsOnHost(const clang::FunctionDecl &) const { return false; }
  /// Whether it is a kernel that no function can call.
  virtual bool isOnlyLaunched(const clang::FunctionDecl &) const { return false; }
  /// A call of a built-in that stands for `expr`, if that is the language's way to ask for an id.
  virtual clang::Expr *standInFor(clang::Expr *, clang::ASTContext &) const { return nullptr; }

  /// Adds hints to the errors that a missing build option could explain.
  virtual void explainErrors(Parse &parse) const = 0;

  /// The text that `options` give each macro.
  virtual std::map<std::string, std::string> macrosOf(const BuildOptions &options) const = 0;
  /// Variants of `options`, each with a title, under which the unit's tokens mean something else.
  virtual std::map<std::string, BuildOptions> otherDialects(const BuildOptions &options,
                                                            const Unit &unit) const = 0;

  /// Whether every compiler of the language agrees on whether it is defined.
  virtual bool isSettled(llvm::StringRef macro) const = 0;
  /// One of each kind of text that an option which stands for a type could have.
  virtual llvm::ArrayRef<llvm::StringRef> sampleTypes() const = 0;
  /// The same for an option that is empty or stands for keywords.
  virtual llvm::ArrayRef<llvm::StringRef> sampleQualifiers() const = 0;
};

} // namespace unspill
