#include "rules/arrays/PlaceArrays.h"

#include "rules/arrays/LocalizeArray.h"
#include "rules/arrays/ScalarizeArray.h"
#include "analysis/memory/CallGraph.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace clang;

namespace unspill {
namespace {

/// An array on its way through its homes, best first.
struct Candidate {
  const ArrayStudy *study;
  Placement placement;
  /// Why each home that was tried is not possible.
  std::vector<std::pair<StringRef, Refusal>> refusals;
  /// It is where it should be already, or is another function's to place.
  bool isSettled = false;

  bool wants(Home home) const {
    return !isSettled && !placement.options.empty() && placement.options.front().home == home;
  }
  double gain() const { return placement.options.front().gain; }
  void giveUp(StringRef rule, Refusal refusal) {
    refusals.emplace_back(rule, std::move(refusal));
    placement.options.erase(placement.options.begin());
  }
};

using Group = SmallVector<Candidate *>;

class Placer {
public:
  Placer(Site &site, ArrayRef<ArrayStudy> studies);
  void run();

private:
  Candidate decide(const ArrayStudy &study) const;
  /// These return whether they committed. Arrays share a transaction where they can, and so a
  /// guard.
  bool tryLocal();
  bool tryRegisters(const Group &group);
  bool trySplit(Candidate &candidate, unsigned excessWords);
  Outcome commit(Transaction &transaction, const Group &group, StringRef rule,
                 const std::string &summary);
  void reportRefusal(const Candidate &candidate);
  Group wanting(Home home);
  bool isOwn(const Candidate &candidate) const {
    return candidate.study->variable->getDeclContext() == &site.function;
  }

  Site &site;
  const ColumnRoom room;
  std::vector<Candidate> candidates;
};

SmallVector<const ArrayStudy *> studiesOf(const Group &group) {
  return llvm::map_to_vector(group, std::mem_fn(&Candidate::study));
}

Placer::Placer(Site &site, ArrayRef<ArrayStudy> studies) : site(site), room(columnRoomOf(site)) {
  for (const ArrayStudy &study : studies)
    candidates.push_back(decide(study));
}

Candidate Placer::decide(const ArrayStudy &study) const {
  Candidate candidate{&study};
  const SourceLocation location = study.variable->getLocation();
  const bool mayScalarize = site.isEnabled(ScalarizeRule, location);
  if (study.obstacle) {
    candidate.refusals.emplace_back(mayScalarize ? ScalarizeRule : LocalizeRule, *study.obstacle);
    return candidate;
  }
  // With no size known, the groups may fill only a part of the columns.
  ArrayProfile profile = study.profile;
  profile.localBytesPerItem = (double(study.columnBytes) + double(room.usedBytes) / room.items) *
                              (room.isSizeKnown ? 1 : 2);
  profile.needsFallback = !room.fixed;
  profile.mayMissColumns = !room.isSizeKnown && room.lanesFor(study.columnBytes) > 0 &&
                           room.lanesFor(study.columnBytes) < room.items;
  const bool mayLocalize = site.isEnabled(LocalizeRule, location) && study.columnBytes > 0 &&
                           site.settings.localBytes > 0;
  if (mayScalarize && study.notInRegisters)
    candidate.refusals.emplace_back(ScalarizeRule, *study.notInRegisters);
  candidate.placement = place(profile, site.settings, [&](Home home) {
    return home == Home::Local
               ? mayLocalize && (profile.isInScratch || site.settings.home == Home::Local)
               : mayScalarize && !study.notInRegisters;
  });
  // The kernels that call a helper move its array, where they can inline the helper.
  if (!isKernel(site.function) && candidate.wants(Home::Local) &&
      room.lanesFor(study.columnBytes) && !site.unit.isShared()) {
    candidate.isSettled = callsTo(site.function).empty();
    if (!site.settings.force)
      candidate.placement.options.resize(1);
  }
  // Nothing was asked of the rule that is on.
  candidate.isSettled |=
      !mayScalarize && !profile.isInScratch && candidate.placement.options.empty();
  return candidate;
}

Group Placer::wanting(Home home) {
  Group group;
  for (Candidate &candidate : candidates)
    if (candidate.wants(home))
      group.push_back(&candidate);
  return group;
}

Outcome Placer::commit(Transaction &transaction, const Group &group, StringRef rule,
                       const std::string &summary) {
  std::vector<Subject> subjects;
  for (const Candidate *candidate : group) {
    Subject &subject = subjects.emplace_back(candidate->study->subject);
    subject.rule = rule;
    const bool hasEstimate = candidate->study->profile.isInScratch;
    subject.notes.push_back(
        {subject.message.place,
         summary + (hasEstimate
                        ? llvm::formatv("; the model expects {0:F1}x", candidate->gain()).str()
                        : "")});
  }
  return site.commit(transaction, subjects);
}

bool Placer::tryLocal() {
  Group wanted = wanting(Home::Local);
  // When not everything fits, the arrays that save most for their size go first.
  const auto savingPerByte = [](const Candidate *candidate) {
    return (candidate->gain() - 1) / double(candidate->study->columnBytes);
  };
  llvm::stable_sort(wanted, [&](const Candidate *a, const Candidate *b) {
    return savingPerByte(a) > savingPerByte(b);
  });
  Group group;
  std::int64_t bytes = 0;
  for (Candidate *candidate : wanted) {
    const ArrayStudy &study = *candidate->study;
    if (!room.lanesFor(study.columnBytes) && room.freeBytes > 0) {
      candidate->giveUp(LocalizeRule,
                        room.lacksRoom(study.subject.message.place, study.columnBytes));
    } else if (room.refusal || room.freeBytes == 0) {
      candidate->giveUp(LocalizeRule, room.refusal.value_or(room.lacksRoom(
                                          study.subject.message.place, study.columnBytes)));
    } else if (room.lanesFor(bytes + study.columnBytes)) {
      bytes += study.columnBytes;
      group.push_back(candidate);
    }
  }
  for (; !group.empty(); group.resize(group.size() > 1)) {
    Transaction transaction = site.begin();
    Outcome refusal = localizeArrays(site, transaction, studiesOf(group), room);
    if (!refusal)
      refusal = commit(transaction, group, LocalizeRule,
                       "it moves to __local memory, with a column for each work-item");
    if (!refusal)
      return true;
    if (group.size() == 1)
      group.front()->giveUp(LocalizeRule, *refusal);
  }
  return false;
}

bool Placer::trySplit(Candidate &candidate, unsigned excessWords) {
  if (room.refusal || !site.isEnabled(LocalizeRule, candidate.study->variable->getLocation()) ||
      site.settings.home == Home::Registers)
    return false;
  Transaction transaction = site.begin();
  return !splitArrayBetweenHomes(site, transaction, *candidate.study, room, excessWords) &&
         !commit(transaction, {&candidate}, LocalizeRule,
                 "what fits of it goes to registers, and the rest to __local memory");
}

bool Placer::tryRegisters(const Group &group) {
  Transaction transaction = site.begin();
  Scalarized result = scalarizeArrays(site, transaction, studiesOf(group));
  if (!result.refusal && (result.summary.empty() || !transaction.hasChanges())) {
    for (Candidate *candidate : group)
      candidate->isSettled = true;
    return false;
  }
  if (!result.refusal)
    result.refusal = commit(transaction, group, ScalarizeRule, result.summary);
  if (!result.refusal)
    return true;
  // Arrays with constant indices count as live whether or not they are rewritten, so fewer would
  // not help.
  const bool isHopeless = result.excessWords > 0 && llvm::none_of(group, [](const Candidate *c) {
                            return c->study->profile.isInScratch;
                          });
  if (group.size() > 1 && !isHopeless)
    return llvm::any_of(group, [&](Candidate *candidate) { return tryRegisters({candidate}); });
  for (Candidate *candidate : group) {
    if (result.excessWords > 0 && trySplit(*candidate, result.excessWords))
      return true;
    Refusal refusal = *result.refusal;
    if (result.excessWords > 0)
      refusal.place = candidate->study->subject.message.place;
    candidate->giveUp(ScalarizeRule, refusal);
  }
  return false;
}

void Placer::reportRefusal(const Candidate &candidate) {
  Subject subject = candidate.study->subject;
  if (candidate.refusals.empty()) {
    subject.rule = site.isEnabled(ScalarizeRule) ? ScalarizeRule : LocalizeRule;
    const std::string reason = llvm::formatv("the model expects too little gain, {0:F2}x at best",
                                             candidate.placement.bestGain);
    return site.refuse(
        subject, {subject.message.place, reason,
                  "--force rewrites it anyway, and `unspill tune` measures whether that pays"});
  }
  subject.rule = candidate.refusals.front().first;
  Refusal first = candidate.refusals.front().second;
  site.refuse(subject, first);
  for (const auto &[rule, refusal] : llvm::drop_begin(candidate.refusals))
    for (const std::string &text :
         {rule.str() + " cannot help either: " + refusal.reason, refusal.cure})
      if (!text.empty() && text != first.cure)
        site.reports.back().subject.notes.push_back({refusal.place, text});
}

void Placer::run() {
  while (true) {
    if (!wanting(Home::Local).empty()) {
      if (tryLocal())
        return;
    } else if (const Group group = wanting(Home::Registers); !group.empty()) {
      if (tryRegisters(group))
        return;
    } else {
      break;
    }
  }
  for (const Candidate &candidate : candidates)
    if (!candidate.isSettled && isOwn(candidate))
      reportRefusal(candidate);
}

} // namespace

void placeArrays(Site &site) {
  if (site.settings.home == Home::Private ||
      !(site.isEnabled(ScalarizeRule) || site.isEnabled(LocalizeRule)))
    return;
  if (const std::vector<ArrayStudy> studies = studyArrays(site); !studies.empty())
    Placer(site, studies).run();
}

} // namespace unspill
