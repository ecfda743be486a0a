// An initialiser as values for single elements and members, whatever braces and designators it has.
#pragma once

#include "source/edit/Edits.h"

namespace unspill {

struct ElementValue {
  /// Counted through all dimensions.
  std::int64_t position;
  Text text;
  bool isPure;
};

/// Refuses unless the initialiser's values are for the same elements and members in every build.
Outcome checkFixedLayout(const Unit &unit, const clang::VarDecl *variable);

/// Takes the values that an array's initialiser gives, in order. The other elements are zero.
std::vector<ElementValue> takeElementValues(Edits &edits, const clang::VarDecl *array);

/// Takes an initialiser of any type, and gives it with all its braces.
Text takeInitializer(Edits &edits, const clang::Expr *initializer);

/// An initialiser of a `type`, as something that can be assigned.
Text assignable(const Unit &unit, const Text &type, const Text &initializer);

/// What initialises a variable of this type to zero.
Text zeroInitializer(const Unit &unit, clang::QualType type);
/// The same for the elements of an array, whatever type other builds give them.
Text zeroElementOf(const Unit &unit, const clang::VarDecl *array);

} // namespace unspill
