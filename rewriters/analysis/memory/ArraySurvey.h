// A first look at where a variable's storage goes, through pointers and helpers, with no editing.
#pragma once

#include "source/parse/Unit.h"

#include <llvm/ADT/SetVector.h>

namespace unspill {

/// The pointers of one function that may lead into a variable.
class Aliases {
public:
  /// `variable` holds the storage or, if it is a pointer, leads to it.
  Aliases(const Unit &unit, const clang::VarDecl *variable);

  /// Whether `pointer` may lead into the storage.
  bool leadsInto(const clang::Expr *pointer) const;
  /// Whether `lvalue` may be a part of the storage.
  bool liesIn(const clang::Expr *lvalue) const;

  /// The pointer variables, in the order in which they were found.
  llvm::SmallSetVector<const clang::VarDecl *, 4> pointers;

private:
  const clang::VarDecl *storage;
};

struct ArraySurvey {
  /// An index or offset that is not plainly constant once constant loops are unrolled.
  const clang::Expr *runTimeIndex = nullptr;
  bool isWritten = false;
  /// The size, in tree nodes, of the helpers that would have to be inlined.
  unsigned helperNodes = 0;
  /// Why its uses cannot all be brought into view.
  Outcome obstacle;
};

/// Stops following helpers once they pass `mostHelperNodes`.
ArraySurvey surveyArray(const Unit &unit, const clang::VarDecl *variable, unsigned mostHelperNodes);

/// Refuses if the helper's text could not stand at the call in every build.
Outcome checkInlinable(const Unit &unit, const clang::CallExpr *call);

} // namespace unspill
