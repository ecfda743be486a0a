// The code with which the work-items of a group act together.
#pragma once

#include "language/Language.h"
#include "source/edit/Edits.h"
#include "steps/emit/Declarators.h"
#include "unspill/Settings.h"

namespace unspill {

/// A work-item's place in its group, from 0 to groupItemCount() - 1, as a size_t. `required` is the
/// size that the attribute fixes, if any; it only drops dimensions, so a short last group is fine.
Expression linearLocalId(const Unit &unit, const GroupSize &required);
Expression groupItemCount(const Unit &unit, const GroupSize &required);

/// The two above for code at one place in a kernel, under short names if they are long.
struct GroupIds {
  /// Reuses the names that the kernel's outermost block declares before `place`, which is null for
  /// the top of the kernel.
  GroupIds(Edits &edits, const clang::Stmt *place);

  /// A loop in which the group shares out the values of `counter` from 0 to `end`.
  Text loop(const Style &style, const Text &counter, const Expression &end, const Text &body);
  Expression id() { return use(localId); }

  /// For the names that have been used. They must come before the code that uses them.
  Text declarations() const { return lines({localId.declaration, itemCount.declaration}); }

private:
  struct Value {
    Expression use;
    Text pending, declaration;
  };
  static Expression use(Value &value);

  Value localId, itemCount;
};

/// The most that a GPU moves with one access.
constexpr unsigned WideBytes = 16;

/// "__local type declarator;" in the file's spelling.
Text localDeclaration(const Unit &unit, const Text &type, const Text &declarator,
                      unsigned alignment = 0);

/// Puts `code` first in the function's outermost block, where __local variables must be and where
/// the whole group arrives. Call it once per step. Types declared in the body are not visible
/// there.
Outcome insertAtTop(Edits &edits, const Text &code);

} // namespace unspill
