// Chooses among the proposals for one function, within its budget, and makes the chosen rewrite.
#pragma once

#include "rules/Rule.h"
#include "unspill/Finding.h"

namespace unspill {

struct Report {
  Subject subject;
  Verdict verdict = Verdict::Refused;
};

/// The settings that the rules work under. `force` is a policy of taking every safe rewrite, so it
/// lifts the limits that only weigh a rewrite's worth.
Settings withPolicy(Settings settings);

/// `addedLines` are those that earlier rewrites of the function have added.
Budget budgetOf(const Unit &unit, const clang::FunctionDecl &function, const Settings &settings,
                std::int64_t addedLines);

struct Choice {
  /// If nothing was committed, why each target is left alone. Otherwise, what was done.
  std::vector<Report> reports;
  bool hasCommitted = false;
  std::int64_t addedLines = 0;
};

/// Commits at most one transaction.
Choice choose(const Site &site, llvm::ArrayRef<Proposal> proposals);

} // namespace unspill
