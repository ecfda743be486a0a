// Joins the results that one rewrite has in several builds, and checks the joint text in each.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

/// The results' common text, in which each arm of a conditional is taken from a result that has it
/// active.
Text mergeArms(llvm::ArrayRef<const Unit *> results);

/// Where two parses under one build first differ in their tokens, if they do.
std::optional<Origin> findDifference(const Unit &left, const Unit &right);

/// Whether the build makes the condition of a guard that has just been added false.
/// `edited` is the unit's text as the step left it.
bool skipsNewGuard(const Unit &unit, const clang::FunctionDecl &function, const Text &edited);

/// Where `merged` lacks a token of `guarded`, outside the branches that this build never takes.
std::optional<Origin> findLoss(const Unit &guarded, const Unit &merged);

} // namespace unspill
