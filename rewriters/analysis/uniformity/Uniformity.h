// Which values and which branches are the same for all the work-items of a group.
//
// A value is uniform if the work-items that reach it together all get the same one. Inside
// `if (gid < n)` a loop counter is still uniform, though not every work-item gets there. A race is
// undefined, so a load from a uniform address is uniform unless it is volatile.
#pragma once

#include "analysis/values/Types.h"
#include "language/Language.h"
#include "source/parse/Unit.h"
#include "unspill/Settings.h"

#include <cstdint>

namespace unspill {

/// Bit d is set if work-items that differ only in get_local_id(d) may disagree.
using Dimensions = std::uint8_t;
constexpr Dimensions AllDimensions = 7;

class Uniformity {
public:
  /// A helper's parameters, and whether the whole group enters it, come from its callers; with no
  /// caller they vary. Nothing varies along a dimension in which `size` is 1.
  Uniformity(const Unit &unit, const clang::FunctionDecl &function, const GroupSize &size,
             Purpose purpose);

  /// Makes the nodes of another function known too. Unknown nodes vary in every dimension.
  void add(const clang::FunctionDecl &function);

  /// For an lvalue, of the value that it holds there.
  Dimensions variation(const clang::Expr *expr) const;
  /// Of which object an lvalue names.
  Dimensions addressVariation(const clang::Expr *lvalue) const;
  /// Of whether, and how often, work-items start the statement or evaluate the expression.
  Dimensions controlVariation(const clang::Stmt *node) const;

  bool isUniform(const clang::Expr *expr) const { return variation(expr) == 0; }
  /// Whether a barrier could stand just before `node`.
  bool isReachedByAll(const clang::Stmt *node) const { return controlVariation(node) == 0; }

private:
  class Solver;

  /// What a helper and its callees do, whatever their arguments.
  struct Summary {
    Dimensions sources = 0;
    bool castsAwayConst = false;
    /// Whether it makes a pointer out of other data, and so may reach what no argument leads to.
    bool forgesPointers = false;
  };
  Summary summaryOf(const clang::FunctionDecl &helper);

  Dimensions sourceOf(const clang::Stmt *node) const;

  const Unit &unit;
  Purpose purpose;
  Dimensions possible = AllDimensions;
  llvm::DenseMap<const clang::Stmt *, Dimensions> values, addresses, controls;
  /// For each call, the private memory that its arguments lead to.
  llvm::DenseMap<const clang::Stmt *, Dimensions> pointees;
  llvm::DenseMap<const clang::FunctionDecl *, Summary> summaries;
  llvm::DenseSet<const clang::FunctionDecl *> known;
};

} // namespace unspill
