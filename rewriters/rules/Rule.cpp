#include "rules/Rule.h"

#include "source/text/Suppression.h"

namespace unspill {

bool Site::isEnabled(llvm::StringRef rule) const {
  return settings.only.empty() || llvm::is_contained(settings.only, rule);
}

bool Site::isEnabled(llvm::StringRef rule, clang::SourceLocation location) const {
  return isEnabled(rule) &&
         !(unit.isInText(location) && isSuppressed(unit.text().str(), unit.offset(location), rule));
}

Outcome Site::commit(Transaction &transaction, llvm::ArrayRef<Subject> subjects) {
  if (!transaction.hasChanges())
    return Refusal{subjects.front().message.place, "there is nothing to change"};
  if (auto refusal = transaction.commit())
    return refusal;
  for (const Subject &subject : subjects)
    reports.push_back({subject, function.getNameAsString(), Verdict::Fixable, draft.lastCommit()});
  return std::nullopt;
}

void Site::refuse(Subject subject, const Refusal &refusal) {
  subject.notes.push_back({refusal.place, "left alone: " + refusal.reason});
  if (!refusal.cure.empty())
    subject.notes.push_back({refusal.place, refusal.cure});
  reports.push_back({std::move(subject), function.getNameAsString(), Verdict::Refused});
}

bool Site::conclude(Transaction &transaction, Outcome outcome, const Subject &subject) {
  if (!outcome)
    outcome = commit(transaction, subject);
  if (outcome)
    refuse(subject, *outcome);
  return !outcome;
}

} // namespace unspill
