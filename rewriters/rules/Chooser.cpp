#include "rules/Chooser.h"

#include "analysis/cost/Placement.h"
#include "analysis/memory/CallGraph.h"
#include "steps/group/RequireGroupSize.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>

using namespace clang;

namespace unspill {
namespace {

/// Up to this many proposals of a batch that fails are tried one by one, and more by halves.
constexpr size_t SmallBatch = 4;

/// The alternatives for one thing, on their way from the best to the last.
struct Target {
  SmallVector<const Proposal *, 2> open;
  SmallVector<std::pair<const Proposal *, Refusal>, 2> refusals;
  const Proposal *doubted = nullptr;
  bool isSettled = false;

  const Proposal &best() const { return *open.front(); }
  void giveUp(const Refusal &refusal, bool lacksRegisters) {
    refusals.emplace_back(open.front(), refusal);
    open.erase(open.begin());
    if (!open.empty() && best().relievesRegisters && !lacksRegisters)
      open.erase(open.begin());
  }
};

using Batch = std::vector<Target *>;

class Chooser {
public:
  Chooser(const Site &site, ArrayRef<Proposal> proposals);
  Choice run();

private:
  /// The targets whose best proposals fit in local memory together.
  Batch admit();
  /// Returns whether it committed.
  bool attempt(Batch batch);
  Outcome commit(Transaction &transaction, const Batch &batch, const Attempt &attempt);
  void explain(const Target &target);

  const Site &site;
  llvm::MapVector<const void *, Target> targets;
  Choice choice;
};

Chooser::Chooser(const Site &site, ArrayRef<Proposal> proposals) : site(site) {
  for (const Proposal &proposal : proposals) {
    Target &target = targets[proposal.target ? proposal.target : &proposal];
    if (proposal.doubt && !site.settings.force)
      target.doubted = target.doubted ? target.doubted : &proposal;
    else if (proposal.obstacle)
      target.refusals.emplace_back(&proposal, *proposal.obstacle);
    else
      target.open.push_back(&proposal);
  }
}

Batch Chooser::admit() {
  Batch waiting;
  for (auto &[key, target] : targets)
    if (!target.isSettled && !target.open.empty())
      waiting.push_back(&target);
  // When not everything fits, what saves most for its size goes first. The rest waits, and is
  // proposed again for the memory that is left.
  std::ranges::stable_sort(waiting, std::greater(), [](const Target *target) {
    const Proposal &best = target->best();
    return best.localBytes ? (best.gain - 1) / double(best.localBytes) : 0;
  });
  std::uint64_t taken = 0;
  std::erase_if(waiting, [&](const Target *target) {
    const std::uint64_t bytes = target->best().localBytes;
    const bool fits = bytes == 0 || taken == 0 || taken + bytes <= site.budget.localBytes;
    taken += fits ? bytes : 0;
    return !fits;
  });
  return waiting;
}

/// Launch bounds cap the registers, so with them a launch cannot fail, however wrong the estimate.
Outcome keepLaunchable(const Site &site, Transaction &transaction) {
  if (!has(site.unit, Feature::LaunchSites))
    return std::nullopt;
  for (const FunctionDecl *kernel : kernelsReaching(site.unit, site.function))
    if (auto refusal = checkMayTakeMore(site.unit, *kernel))
      return refusal;
  if (site.budget.registers >= site.settings.maxRegisters)
    return std::nullopt;
  return transaction.inEveryBuild([&](Transaction &attempt) {
    return attempt.step([&](Edits &edits) -> Outcome {
      llvm::DenseSet<SourceLocation> done;
      for (const FunctionDecl *kernel : kernelsReaching(edits.unit, edits.function)) {
        // The instantiations of a template share their text.
        if (requiredGroupSize(edits.unit, *kernel).mostItems ||
            !done.insert(kernel->getLocation()).second)
          continue;
        if (auto refusal = requireGroupSize(edits, *kernel, {site.budget.largestGroup, 1, 1}))
          return refusal;
      }
      return std::nullopt;
    });
  });
}

/// The attribute that the transaction gives the kernel, if any.
std::string addedAttributeOf(const Site &site, const Transaction &transaction) {
  const auto attributeOf = [](const Unit &unit, const FunctionDecl &function) -> std::string {
    for (const FunctionDecl *kernel : kernelsReaching(unit, function))
      if (const RequiredSize own = requiredGroupSize(unit, *kernel); own.size || own.mostItems)
        return own.size ? "reqd_work_group_size(" + toString(*own.size) + ")"
                        : "__launch_bounds__(" + std::to_string(*own.mostItems) + ")";
    return {};
  };
  return attributeOf(site.unit, site.function).empty()
             ? attributeOf(transaction.unit(), transaction.function())
             : "";
}

Outcome Chooser::commit(Transaction &transaction, const Batch &batch, const Attempt &attempt) {
  if (batch.front()->best().registers > 0)
    if (auto refusal = keepLaunchable(site, transaction))
      return refusal;
  const std::int64_t lines = transaction.addedLines();
  if (lines > site.budget.addedLines)
    return Refusal{batch.front()->best().subject.message.place,
                   "it would add " + std::to_string(lines) + " lines",
                   "max-added-lines sets this limit"};
  if (auto refusal = transaction.commit())
    return refusal;
  choice = {.hasCommitted = true, .addedLines = lines};
  for (const Target *target : batch) {
    const Proposal &done = target->best();
    Subject &subject = choice.reports.emplace_back(done.subject, Verdict::Fixable).subject;
    if (const std::string added = addedAttributeOf(site, transaction);
        !added.empty() && !attempt.notes.empty())
      subject.notes.push_back({subject.message.place, "the kernel gets " + added});
    for (const std::string &note : attempt.notes)
      subject.notes.push_back({subject.message.place, note});
    if (done.gain > 0 && !attempt.notes.empty())
      subject.notes.back().text += llvm::formatv("; the model expects {0:F1}x", done.gain);
  }
  return std::nullopt;
}

bool Chooser::attempt(Batch batch) {
  Transaction transaction = site.start;
  Attempt tried = batch.front()->best().rewrite(
      transaction,
      llvm::map_to_vector(batch, [](const Target *target) { return &target->best(); }));
  if (!tried.refusal && !transaction.hasChanges()) {
    for (Target *target : batch)
      target->isSettled = true;
    return false;
  }
  if (!tried.refusal)
    tried.refusal = commit(transaction, batch, tried);
  if (!tried.refusal)
    return true;

  const auto giveUp = [&](Target *target) {
    Refusal refusal = *tried.refusal;
    if (tried.lacksRegisters)
      refusal.place = target->best().subject.message.place;
    target->giveUp(refusal, tried.lacksRegisters);
  };
  // What a compiler keeps in registers anyway is live whether or not it is rewritten.
  const bool isHopeless = tried.lacksRegisters && llvm::all_of(batch, [](const Target *target) {
                            return target->best().gain == 0;
                          });
  if (batch.size() == 1 || isHopeless || transaction.hasEnded()) {
    llvm::for_each(batch, giveUp);
    return false;
  }
  if (batch.size() <= SmallBatch)
    return llvm::any_of(batch, [&](Target *target) { return attempt({target}); });

  const auto middle = batch.begin() + std::ssize(batch) / 2;
  if (!tried.lacksRegisters)
    return attempt({batch.begin(), middle}) || attempt({middle, batch.end()});
  // If none of the smaller half fits, none of the larger does.
  std::ranges::stable_sort(batch, {},
                           [](const Target *target) { return target->best().registers; });
  if (attempt({batch.begin(), middle}))
    return true;
  std::for_each(middle, batch.end(), giveUp);
  return false;
}

void Chooser::explain(const Target &target) {
  auto reasons = target.refusals;
  llvm::erase_if(reasons, [](const auto &reason) { return reason.first->isQuiet; });
  if (reasons.empty() && target.doubted && !target.doubted->isQuiet)
    reasons.emplace_back(target.doubted, *target.doubted->doubt);
  if (target.isSettled || reasons.empty())
    return;

  const auto &[proposal, first] = reasons.front();
  Subject &subject = choice.reports.emplace_back(proposal->subject).subject;
  const auto note = [&](const Refusal &refusal, const std::string &text) {
    if (!text.empty())
      subject.notes.push_back({refusal.place, text});
  };
  // A proposal that only reports has no reason.
  note(first, first.reason.empty() ? "" : "left alone: " + first.reason);
  note(first, first.cure);
  for (const auto &[other, refusal] : llvm::drop_begin(reasons)) {
    note(refusal, other->subject.rule + " cannot help either: " + refusal.reason);
    note(refusal, refusal.cure == first.cure ? "" : refusal.cure);
  }
}

Choice Chooser::run() {
  for (Batch admitted = admit(); !admitted.empty(); admitted = admit()) {
    const Target *first =
        *std::ranges::min_element(admitted, {}, [](const Target *t) { return t->best().phase; });
    const Proposal &leader = first->best();
    std::erase_if(admitted, [&](const Target *target) {
      const Proposal &other = target->best();
      return target != first &&
             !(leader.batch && other.batch == leader.batch && other.phase == leader.phase);
    });
    if (attempt(std::move(admitted)) || site.start.hasEnded())
      return std::move(choice);
  }
  for (const auto &[key, target] : targets)
    explain(target);
  return std::move(choice);
}

/// The most work-items that a group which runs the function can have.
unsigned largestGroupOf(const Unit &unit, const FunctionDecl &function, const Settings &settings) {
  const GroupSize &stated = settings.workGroupSize;
  const unsigned assumed = stated ? itemCount(*stated) : unsigned{settings.maxWorkGroupSize};
  // A helper runs in the groups of every kernel that reaches it, and a shared one in those of
  // unknown kernels.
  unsigned largest = unit.isShared() && !isKernel(function) ? assumed : 0;
  for (const FunctionDecl *kernel : kernelsReaching(unit, function)) {
    largest = std::max(largest, requiredGroupSize(unit, *kernel).limit().value_or(assumed));
  }
  return largest ? largest : assumed;
}

} // namespace

Settings withPolicy(Settings settings) {
  if (!settings.force)
    return settings;
  constexpr unsigned Unlimited = std::numeric_limits<unsigned>::max();
  settings.maxInlinedNodes = settings.forcedInlinedNodes;
  settings.maxUnrolledStatements = settings.forcedUnrolledStatements;
  settings.longestScalarsForm = settings.maxAddedLines = Unlimited;
  settings.smallArrayBytes = settings.tableFoldBytes = 0;
  return settings;
}

Budget budgetOf(const Unit &unit, const FunctionDecl &function, const Settings &settings,
                std::int64_t addedLines) {
  const unsigned group = largestGroupOf(unit, function, settings);
  return {isKernel(function) ? localMemoryOf(unit, function, settings).room : 0,
          registersPerItem(settings, group), group, settings.maxAddedLines - addedLines};
}

Choice choose(const Site &site, ArrayRef<Proposal> proposals) {
  return Chooser(site, proposals).run();
}

} // namespace unspill
