// Counts how a function reaches an array, for the placement model.
#pragma once

#include "analysis/cost/Placement.h"
#include "analysis/cost/Workload.h"
#include "analysis/uniformity/Uniformity.h"

namespace unspill {

/// One place where a function reaches the array.
struct Touch {
  const clang::Expr *node;
  llvm::SmallVector<const clang::Expr *, 2> indices;
  /// The elements that the indices choose among, in each dimension.
  llvm::SmallVector<std::int64_t, 2> sizes;
  /// The words that it moves in one call of the function.
  double words;
  /// The calls that lead to the helper that it is in, outermost first.
  std::vector<const clang::CallExpr *> calls;
  /// The share of `words` that is written.
  double written = 0;
};

/// Those that subscript the variable, or a parameter that it is passed to whole.
std::vector<Touch> touchesOf(const Unit &unit, const clang::VarDecl *variable, Workload &workload);

using IndexTest = llvm::function_ref<bool(const clang::Expr *)>;

/// The elements that the indices which `varies` accepts can choose among.
double choicesOf(const Unit &unit, const Touch &touch, IndexTest varies);

/// Adds the touch to what the array costs in scratch memory.
void addTraffic(const Unit &unit, const Touch &touch, IndexTest isRunTime, Uniformity &uniformity,
                const Settings &settings, ArrayCosts &costs);

/// The loads from buffers, in one call of the function, that differ between work-items and that an
/// outer loop repeats.
double reloadsIn(const Unit &unit, const clang::FunctionDecl &function,
                 const Uniformity &uniformity, Workload &workload);

} // namespace unspill
