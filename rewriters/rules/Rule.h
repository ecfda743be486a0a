// What a rule is given, and what it gives back.
//
// A rule looks at one function and proposes rewrites, each with what it gains and takes. It commits
// nothing: the chooser (Chooser.h) picks among the proposals of all rules. After a commit the rules
// are asked again, so a rule must not propose a rewrite of its own output.
#pragma once

#include "analysis/memory/Kernel.h"
#include "source/edit/Transaction.h"

namespace unspill {

/// A finding before its verdict.
struct Subject {
  std::string rule;
  Remark message;
  std::vector<Remark> notes;
};

/// What one function may take, all its rewrites together.
struct Budget {
  /// Of local memory, beyond what it has.
  std::uint64_t localBytes = 0;
  /// For each work-item, in the largest group that can run it.
  unsigned registers = 0;
  unsigned largestGroup = 0;
  std::int64_t addedLines = 0;
};

/// The function as it was when the rules were asked.
struct Site {
  const Unit &unit;
  const clang::FunctionDecl &function;
  const Settings &settings;
  const Budget &budget;
  /// The constant memory that each kernel of the program takes, those that the unit lacks included.
  const std::map<DeclId, ConstantUse> &constants;
  /// The whole program before any rewrite. `unit` may lack the functions that are unrelated.
  const Unit &original;
  /// Has no steps. A rule may take steps on a copy, to see what they give.
  const Transaction start;
  /// Where the settings contradict the source.
  std::vector<Remark> &errors;

  /// Whether `only` leaves the rule on.
  bool isEnabled(llvm::StringRef rule) const;
  /// Whether the rule is on and no comment suppresses it at `location`.
  bool isEnabled(llvm::StringRef rule, clang::SourceLocation location) const;
};

/// The order in which chosen rewrites are made.
enum class Phase {
  /// A table that is never written needs one copy, not one for each work-item.
  Tables,
  /// Before any barrier that would stand in the way of their fallback.
  Columns,
  /// Before the loops that it tiles are unrolled.
  Broadcast,
  Registers,
  /// A broadcast that would take registers or local memory from an array, which gains far more.
  LateBroadcast,
};

/// How a rewrite went. With no refusal and no change, there was nothing to do.
struct Attempt {
  Outcome refusal;
  /// For each of the findings: what else it changed, and then what it did.
  std::vector<std::string> notes;
  /// Whether the refusal is that the function would need more registers than its budget.
  bool lacksRegisters = false;
};

struct Proposal {
  Subject subject;
  /// Makes the rewrite for all the proposals given, through Transaction::inEveryBuild.
  std::function<Attempt(Transaction &, llvm::ArrayRef<const Proposal *>)> rewrite;
  /// What it is about. Proposals with the same target are alternatives, the best first.
  const void *target = nullptr;
  Phase phase = Phase::Tables;
  /// Proposals of one phase that have the same batch share a rewrite, and so a guard or a barrier.
  std::optional<unsigned> batch;

  /// How many times faster the model expects the function to be; 0 if it cannot say.
  double gain = 0;
  std::uint64_t localBytes = 0;
  unsigned registers = 0;

  /// Why it is not possible.
  Outcome obstacle;
  /// Why the model expects it not to pay.
  Outcome doubt;
  /// Whether it is of use only if the alternative before it lacked registers.
  bool relievesRegisters = false;
  /// Whether its failure is not worth a word.
  bool isQuiet = false;
};

using Rule = std::vector<Proposal> (*)(const Site &);

/// A rewrite that is one recipe for one proposal.
decltype(Proposal::rewrite) byRecipe(std::function<Outcome(Transaction &)> recipe);

// The rules.
std::vector<Proposal> applyCustomRules(const Site &site);
std::vector<Proposal> replaceGroupIndex(const Site &site);
std::vector<Proposal> moveTables(const Site &site);
std::vector<Proposal> stageTables(const Site &site);
std::vector<Proposal> placeArrays(const Site &site);
std::vector<Proposal> broadcastUniform(const Site &site);
std::vector<Proposal> addWorkGroupSize(const Site &site);

} // namespace unspill
