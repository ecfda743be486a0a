// What each token of a parse means, in a form that can be compared with another parse.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// One thing that the tree says about one token.
struct Fact {
  enum Kind {
    /// The token declares or names `decl`.
    Declares,
    Names,
    /// It picks a member or some components.
    Picks,
    /// Its value comes from where it stands, as with sizeof and __func__.
    Measures,
    /// It is an operator, with the types and the floating-point state that it works with.
    Operates,
    /// Any other part of a macro's expansion.
    Expands,
  };
  Kind kind;
  const clang::NamedDecl *decl = nullptr;
  std::size_t value = 0;
};

/// An object whose address is taken, with the statement whose end destroys it.
struct Exposed {
  /// Its name, or the parenthesis of a compound literal.
  clang::SourceLocation anchor;
  const clang::Stmt *scope;
  clang::QualType type;
};

/// A reference that a declaration, a call or a list binds.
struct Binding {
  /// The variable's name, or the token that closes the arguments.
  clang::SourceLocation anchor;
  unsigned position;
  bool isToTemporary;
  /// What it refers to or into, if that is a variable.
  const clang::VarDecl *variable;
};

class Facts {
public:
  explicit Facts(const Unit &unit);

  /// In order. `anchor` is where a token is written, or else the macro call that yields it.
  llvm::ArrayRef<Fact> at(clang::SourceLocation anchor);

  /// Covers the text, and of included files what has been asked for.
  llvm::DenseMap<clang::SourceLocation, llvm::SmallVector<Fact, 1>> facts;
  std::vector<Exposed> exposed;
  std::vector<Binding> bindings;
  /// What must not be copied: static variables that can change, and assembly that declares names.
  llvm::DenseSet<clang::SourceLocation> singles;
  bool turnsPointersIntoNumbers = false;

private:
  class Reader;
  const Unit &unit;
  llvm::DenseSet<const clang::Decl *> read;
};

} // namespace unspill
