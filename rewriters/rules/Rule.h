// What a rule is given, and how it reports.
//
// A rule looks at one function. It commits at most one transaction and then returns, since a commit
// replaces the tree. The engine calls it again until no rule commits, and keeps only the refusals
// of that last pass, so a rule must not match its own output.
#pragma once

#include "source/edit/Transaction.h"
#include "unspill/Settings.h"

namespace unspill {

/// A finding before its verdict.
struct Subject {
  std::string rule;
  Remark message;
  std::vector<Remark> notes;
};

struct Report {
  Subject subject;
  std::string function;
  Verdict verdict = Verdict::Refused;
  /// The origins that its transaction touched.
  Range touched;
};

class Site {
public:
  Site(Draft &draft, const clang::FunctionDecl &function, const Settings &settings)
      : unit(*draft.unit()), function(function), settings(settings), draft(draft),
        keepsTreeAlive(draft.unit()) {}

  /// As they were when the rule was called.
  const Unit &unit;
  const clang::FunctionDecl &function;
  const Settings &settings;

  /// Whether `only` leaves the rule on.
  bool isEnabled(llvm::StringRef rule) const;
  /// Whether the rule is on and no comment suppresses it at `location`.
  bool isEnabled(llvm::StringRef rule, clang::SourceLocation location) const;

  Transaction begin() const { return {draft, function.getName()}; }
  /// Commits and reports the subjects as fixable. Reports nothing if it refuses.
  Outcome commit(Transaction &transaction, llvm::ArrayRef<Subject> subjects);
  void refuse(Subject subject, const Refusal &refusal);
  /// Commits if `outcome` is a success, and reports either way. Returns whether it committed.
  bool conclude(Transaction &transaction, Outcome outcome, const Subject &subject);
  /// Reports that the settings contradict the source.
  void fail(Remark error) { errors.push_back(std::move(error)); }

  std::vector<Report> reports;
  std::vector<Remark> errors;

private:
  Draft &draft;
  std::shared_ptr<const Unit> keepsTreeAlive;
};

} // namespace unspill
