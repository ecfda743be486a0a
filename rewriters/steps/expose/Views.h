// Reads and writes an array's memory as another type, with whole elements only.
//
//   ((uchar *)w)[k]    =>   as_uchar4(w[k / 4])[k % 4]
//   *(uint2 *)&w[2]    =>   (uint2)(w[2], w[3])
//
// as_type keeps the bytes where they are, so the result follows the device's byte order.
#pragma once

#include "steps/emit/Sequence.h"

namespace unspill {

struct View {
  /// The lvalue of the other type.
  const clang::Expr *lvalue;
  Access access;
  clang::QualType element;
  /// Spells the element with a given number.
  llvm::function_ref<Expression(const Expression &)> elementAt;
  /// Takes the lvalue's position, counted in units of `unitBytes`.
  llvm::function_ref<Expression()> takeOffset;
  std::int64_t unitBytes;
  /// Is told the name of each new vector that is subscripted.
  llvm::function_ref<void(llvm::StringRef)> noteVector;
};

/// The expression that rewriteView replaces.
inline const clang::Expr *nodeOf(const Access &access) {
  return access.operation ? access.operation : access.target;
}

Outcome rewriteView(Edits &edits, Prelude &prelude, const View &view);
/// The same for a language without vectors, whose devices all keep the lowest byte first.
///
///   ((unsigned char *)w)[k]   =>   (unsigned char)(w[k / 4] >> k % 4 * 8)
Outcome rewriteViewByShifts(Edits &edits, Prelude &prelude, const View &view);

/// Turns a vloadn or vstoren into one subscript of its pointer for each lane.
Outcome rewriteVectorTransfer(Edits &edits, Prelude &prelude, const clang::CallExpr *call);

/// Takes an integer expression as an int.
Expression takeInt(Edits &edits, const clang::Expr *expr);

} // namespace unspill
