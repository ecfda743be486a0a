// Turns an access at a run-time index into a choice among the variables that it can mean.
//
//   x = a[k];   =>   x = k == 0 ? a_0 : a_1;
//   a[k] += x;  =>   if (k == 0) a_0 += x;
//                    if (k == 1) a_1 += x;
#pragma once

#include "analysis/values/Ranges.h"
#include "steps/emit/Sequence.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace unspill {

struct Selection {
  /// The element or lane that is picked.
  const clang::Expr *picked;
  Access access;
  llvm::SmallVector<const clang::Expr *, 2> indices;
  /// The values that each index can have; none is empty.
  llvm::SmallVector<Interval, 2> ranges;
  /// The type of `picked`; empty if it cannot be spelled.
  Text type;
  /// For the names of temporaries.
  std::string name;

  /// The expression that a selection replaces.
  const clang::Expr *node(const Unit &unit) const;
};

/// `nameAt` gives the lvalue for one value of each index. `sequence` is for `selection.node()`.
Outcome select(Edits &edits, Sequence &sequence, const Selection &selection,
               llvm::function_ref<Text(llvm::ArrayRef<std::int64_t>)> nameAt);

} // namespace unspill
