// What is learned about one array before its home is chosen, by trying the first steps on it.
#pragma once

#include "analysis/cost/Placement.h"
#include "analysis/memory/Footprint.h"
#include "rules/Rule.h"
#include "steps/expose/ArrayGoal.h"

namespace unspill {

inline constexpr llvm::StringLiteral ScalarizeRule = "scalarize-array";
inline constexpr llvm::StringLiteral LocalizeRule = "localize-array";

struct ArrayStudy {
  /// In the site's tree: the function's own variable or, for a kernel, one of a helper.
  const clang::VarDecl *variable;
  /// With the others of its function that have the same name and type, which share its fate. Most
  /// are copies that unrolling made, and a later run could not tell those from the rest.
  std::vector<const clang::VarDecl *> namesakes;
  Footprint footprint;
  /// Without its rule, and without a note on what is done.
  Subject subject;
  /// Why it can go nowhere. If set, nothing below is valid.
  Outcome obstacle;

  ArrayCosts costs;
  /// The bytes of __local memory that each work-item would need; zero if it cannot go there.
  std::int64_t columnBytes = 0;
  /// Why it cannot go to registers, if that is known already.
  Outcome notInRegisters;
};

/// The arrays, structs with arrays, and subscripted vectors that may need a better home.
std::vector<ArrayStudy> studyArrays(const Site &site);

/// Sets a goal up for the studies' variables, inlining the helpers that declare any of them.
Outcome startGoal(const Site &site, Transaction &transaction, ArrayGoal &goal,
                  llvm::ArrayRef<const ArrayStudy *> studies);
ArrayGoal emptyGoal(const Site &site, llvm::StringRef rule,
                    llvm::ArrayRef<const ArrayStudy *> studies);

} // namespace unspill
