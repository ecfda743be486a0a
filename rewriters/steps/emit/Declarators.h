// Takes declarations apart: `const float a[4] = {0}, *p;` is specifiers and two declarators.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

struct Declarator {
  const clang::VarDecl *variable;
  /// From its first `*` or its name to the end of its initialiser or attributes.
  Range range;
  Range name;
};

struct Declaration {
  const clang::DeclStmt *statement;
  Range specifiers;
  std::vector<Declarator> declarators;
  /// Whether the specifiers define a type, so that they cannot be repeated.
  bool definesType = false;

  const Declarator &of(const clang::VarDecl *variable) const;
};

/// Yields nothing if a macro is in the way.
std::optional<Declaration> takeApart(Edits &edits, const clang::DeclStmt *statement);

/// Gives each variable of the statement a declaration of its own.
Outcome separateDeclarators(Edits &edits, const clang::DeclStmt *statement);

/// Removes the declarators that `drops` accepts, and the statement if none is left.
void removeDeclarators(Edits &edits, const clang::DeclStmt *statement,
                       llvm::function_ref<bool(const clang::VarDecl *)> drops);

/// The type of a variable or, for an array, of its elements, without `const` or address space, as
/// the author spells it. Empty if it cannot be spelled.
Text elementTypeOf(const Unit &unit, const clang::DeclaratorDecl *variable);

/// Whether the specifiers, not only the declarator, make the variable an array.
bool hasDimensionsInTypedef(const clang::VarDecl *array);

/// An array's dimensions as the author spells them, outermost first.
std::vector<Expression> sizesOf(const Unit &unit, const clang::DeclaratorDecl *array);

/// `statement` in a nest of loops that take each of `counters` from zero up to its size.
Text overEveryElement(const Unit &unit, llvm::ArrayRef<Expression> counters,
                      llvm::ArrayRef<Expression> sizes, Text statement);

/// A type that is no array, as the author would write it, without qualifiers of its own.
Text spell(const Unit &unit, clang::QualType type);

/// A type of C++ by a name that means it anywhere.
Text fullNameOf(const Unit &unit, clang::QualType type);

/// The variable's name for a declaration that takes the place of its own.
Text nameToRedeclare(const Unit &unit, const clang::VarDecl *variable);

} // namespace unspill
