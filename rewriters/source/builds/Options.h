// Hides from the analyses what a build can set freely, so that they cannot rest on it by mistake.
//
//   -DN=8 -DOP=add          x = OP(a[N], 1)    is seen as    x = <opaque>(a[<opaque N>], 1)
//
// A value becomes an OpaqueValueExpr. A function's name becomes one too, which makes its call an
// unknown one, and any other expression is wrapped in such a call. What fits none of these is noted
// as unmodelled, and no code that depends on it is rewritten.
//
// A parameter of a template is an option too, and each instantiation a build.
#pragma once

#include "source/builds/Macros.h"

namespace unspill {

class Options {
public:
  /// Changes the trees of the text's declarations, and of all that they reach in included files.
  explicit Options(const Unit &unit);

  std::optional<Option> at(const clang::OpaqueValueExpr *value) const;
  bool setsType(clang::TypeLoc type) const;
  bool namesParameter(clang::SourceRange range) const;
  bool restsOnBuild(clang::SourceRange range) const;

  struct Unmodelled {
    /// The declaration at file scope that it is in.
    const clang::Decl *owner;
    clang::SourceLocation location;
    /// The macro or the declaration that differs between builds; empty for C++ that is not
    /// modelled.
    std::string name;
  };
  std::vector<Unmodelled> unmodelled;
  /// The open macros that stand for values or functions, and those that stand for types.
  llvm::StringSet<> values, types;
  /// The values that something needs to be integer constants.
  llvm::StringSet<> constants;
  /// Those that are parameters of templates, or follow from one.
  llvm::StringSet<> typed;
  /// Whether an option chooses what some call calls.
  bool choosesCallee = false;
  /// The text's declarations, and those at file scope that they reach.
  std::vector<const clang::Decl *> reached;

private:
  class Masker;
  struct Expansion {
    llvm::StringRef macro;
    /// Whether the range is exactly one expansion of the macro.
    bool isWhole = false;
    bool takesArguments = false;
  };
  /// The outermost macro of at least the kind `least` that supplies the token at `first`.
  std::optional<Expansion> expansionAt(clang::SourceLocation first, clang::SourceLocation last,
                                       Macros::Kind least) const;
  /// A macro of at least that kind which the call that pasted the token can reach.
  std::optional<Expansion> findPasted(clang::SourceLocation token, Macros::Kind least) const;

  bool hasWord(clang::SourceRange range, llvm::function_ref<bool(llvm::StringRef)> test) const;
  bool hasOptionalAttribute(const clang::Decl *decl) const;
  llvm::StringRef macroOf(clang::SourceLocation inBody) const;

  const Unit &unit;
  const Macros &macros;
  /// The text of each template that is reached, with the names of its parameters.
  llvm::DenseMap<clang::SourceRange, llvm::SmallVector<llvm::StringRef, 2>> templates;
  /// The constants and aliases of types that rest on an option.
  llvm::StringSet<> derived;
  llvm::DenseMap<const clang::OpaqueValueExpr *, llvm::StringRef> names;

  mutable llvm::DenseMap<clang::FileID, llvm::StringRef> expansions;
  mutable std::map<std::pair<clang::SourceLocation, Macros::Kind>, llvm::StringRef> pasted;
  mutable llvm::DenseMap<const clang::Decl *, bool> genericDeclarations;
};

} // namespace unspill
