// Moves private arrays to __local memory, with a column for each work-item.
//
//   int bins[32];        __local int bins[32][128];
//   bins[k]++;      =>   bins[k][lane]++;
//
// Neighbouring work-items get neighbouring words, so whatever their indices, they use different
// banks. Elements smaller than a word are packed so that each work-item still keeps to its bank.
#pragma once

#include "steps/expose/ArrayGoal.h"
#include "unspill/Settings.h"

namespace unspill {

struct ColumnLayout {
  /// The columns of each array: at least the work-items of a group.
  unsigned lanes;
  /// Whether the kernel's attribute keeps larger groups out.
  bool isBounded = false;
  /// For each array whose size build options set: the most bytes that its column may take. Beyond
  /// that, the guard from fitsColumn chooses the fallback.
  std::map<DeclId, std::int64_t> mostBytes;
};

/// The bytes that one work-item's column takes in this build.
std::int64_t columnBytesOf(const Unit &unit, const clang::VarDecl *array);

/// The test that other builds must pass to use the columns; empty text if the size is fixed.
Expression fitsColumn(const Unit &unit, const clang::VarDecl *array, const ColumnLayout &layout);

/// Whether the array is passed to helpers, and they could take its columns in its place: each only
/// subscripts its pointer or passes it on whole.
bool canPassColumns(const Unit &unit, const clang::VarDecl *array);

/// Use it with Transaction::repeat.
Outcome moveToColumns(Edits &edits, const ArrayGoal &goal, const ColumnLayout &layout);

/// Declares `name`, with `rows` rows of the array's element type, and a variable `lane` for the
/// work-item's column. They are volatile, or the compiler would copy them back into registers.
Outcome declareOverflow(Edits &edits, const clang::VarDecl *array, std::int64_t rows,
                        const ColumnLayout &layout, const std::string &name,
                        const std::string &lane);

} // namespace unspill
