// Proposes the homes that each private array of a function could have, the best first.
#include "analysis/memory/CallGraph.h"
#include "analysis/values/Constants.h"
#include "rules/arrays/LocalizeArray.h"
#include "rules/arrays/ScalarizeArray.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace clang;

namespace unspill {
namespace {

SmallVector<const ArrayStudy *> studiesOf(ArrayRef<const Proposal *> batch) {
  return llvm::map_to_vector(batch, [](const Proposal *proposal) {
    return static_cast<const ArrayStudy *>(proposal->target);
  });
}

class Placer {
public:
  explicit Placer(const Site &site)
      : site(site), studies(std::make_shared<std::vector<ArrayStudy>>(studyArrays(site))),
        room(studies->empty() ? ColumnRoom() : columnRoomOf(site, site.start)) {}

  std::vector<Proposal> run() {
    for (const ArrayStudy &study : *studies)
      propose(study);
    return std::move(proposals);
  }

private:
  void propose(const ArrayStudy &study);
  SmallVector<Placement, 2> homesOf(const ArrayStudy &study) const;
  Proposal &add(const ArrayStudy &study, StringRef rule);
  void addLocal(Proposal &proposal, const ArrayStudy &study) const;
  void addSplit(const ArrayStudy &study, double gain);
  bool isOn(StringRef rule, const ArrayStudy &study) const {
    return site.isEnabled(rule, study.variable->getLocation());
  }

  const Site &site;
  /// The proposals point into it, so their rewrites keep it alive.
  const std::shared_ptr<const std::vector<ArrayStudy>> studies;
  const ColumnRoom room;
  std::vector<Proposal> proposals;
};

Proposal &Placer::add(const ArrayStudy &study, StringRef rule) {
  const auto rewrite = [&site = site, studies = studies, isLocal = rule == LocalizeRule](
                           Transaction &transaction, ArrayRef<const Proposal *> batch) {
    return (isLocal ? localizeArrays : scalarizeArrays)(site, transaction, studiesOf(batch));
  };
  Proposal &proposal = proposals.emplace_back(study.subject, rewrite, &study, Phase::Registers, 0);
  proposal.subject.rule = rule;
  proposal.registers = study.costs.words;
  // A helper's own turn explains its arrays.
  proposal.isQuiet = study.variable->getDeclContext() != &site.function;
  return proposal;
}

SmallVector<Placement, 2> Placer::homesOf(const ArrayStudy &study) const {
  // With no size known, the groups may fill only a part of the columns.
  ArrayCosts costs = study.costs;
  const unsigned lanes = room.lanesFor(study.columnBytes);
  costs.localBytesPerItem = (double(study.columnBytes) + double(room.usedBytes) / room.items) *
                            (room.isSizeKnown ? 1 : 2);
  costs.needsFallback = !room.fixed;
  costs.mayMissColumns = !room.isSizeKnown && lanes > 0 && lanes < room.items;
  // Selects would serve one instantiation of a template, and columns serve them all.
  const bool isForAll =
      costs.wordsSelected > 0 && lanes > 0 && !room.refusal && isOn(LocalizeRule, study) &&
      site.settings.home == Home::Auto && site.unit.instancesOf(site.function).size() > 1 &&
      llvm::any_of(writtenSizesOf(study.variable),
                   [&](const Expr *size) { return size && !fixedValue(site.unit, size); });
  return place(costs, site.settings, [&](Home home) {
    if (home != Home::Local)
      return isOn(ScalarizeRule, study) && !study.notInRegisters && !isForAll;
    return isOn(LocalizeRule, study) && study.columnBytes > 0 && site.settings.localBytes > 0 &&
           (costs.isInScratch || site.settings.home == Home::Local);
  });
}

void Placer::addLocal(Proposal &proposal, const ArrayStudy &study) const {
  proposal.phase = Phase::Columns;
  proposal.registers = 0;
  proposal.localBytes = study.columnBytes * room.fewest;
  const bool fits = room.lanesFor(study.columnBytes) > 0;
  if (room.refusal && (fits || room.freeBytes == 0))
    proposal.obstacle = room.refusal;
  else if (!fits)
    proposal.obstacle = room.lacksRoom(study.subject.message.place, study.columnBytes);
}

void Placer::addSplit(const ArrayStudy &study, double gain) {
  if (room.refusal || !room.isSizeKnown || !isOn(LocalizeRule, study) || site.settings.force ||
      site.settings.home == Home::Registers || !study.variable->getType()->isArrayType() ||
      study.costs.wordsSelected > 0)
    return;
  Proposal &proposal = add(study, LocalizeRule);
  proposal.rewrite = [&site = site, &study](Transaction &transaction, ArrayRef<const Proposal *>) {
    return splitArrayBetweenHomes(site, transaction, study);
  };
  proposal.batch.reset();
  proposal.gain = gain;
  proposal.isQuiet = proposal.relievesRegisters = true;
}

void Placer::propose(const ArrayStudy &study) {
  const Settings &settings = site.settings;
  const bool mayScalarize = isOn(ScalarizeRule, study);
  if (study.obstacle) {
    add(study, mayScalarize ? ScalarizeRule : LocalizeRule).obstacle = study.obstacle;
    return;
  }
  const SmallVector<Placement, 2> homes = homesOf(study);
  const auto isTaken = [&](const Placement &home) {
    return settings.home == Home::Auto
               ? home.isWorthIt
               : (settings.home == Home::Local) == (home.home == Home::Local);
  };
  // The kernels that call a helper move its array, where they can inline the helper.
  const auto *best =
      settings.force && settings.home == Home::Auto ? homes.begin() : llvm::find_if(homes, isTaken);
  const bool isForCallers = best != homes.end() && best->home == Home::Local &&
                            !isKernel(site.function) && room.lanesFor(study.columnBytes) &&
                            !site.unit.isShared();
  if ((isForCallers && callsTo(site.unit, site.function).empty()) ||
      (!mayScalarize && !study.costs.isInScratch && best == homes.end()))
    return;

  double bestMerit = 0;
  bool isUnsure = false;
  for (const Placement &home : homes) {
    bestMerit = std::max(bestMerit, home.merit);
    isUnsure |= home.mayLose && home.merit >= settings.minimumGain;
  }
  const Refusal tooLittle{
      study.subject.message.place,
      isUnsure
          ? "the cache may serve it well where it is, and moving it could then lose"
          : llvm::formatv("the model expects too little gain, {0:F2}x at best", bestMerit).str(),
      "--force rewrites it anyway, and `unspill tune` measures whether that pays"};
  if (mayScalarize && study.notInRegisters)
    add(study, ScalarizeRule).obstacle = study.notInRegisters;
  if (best == homes.end()) {
    Proposal &none = add(study, site.isEnabled(ScalarizeRule) ? ScalarizeRule : LocalizeRule);
    none.doubt = tooLittle;
    none.obstacle = tooLittle;
    none.isQuiet |= mayScalarize && study.notInRegisters;
    return;
  }

  for (const Placement &home : homes) {
    if (settings.home != Home::Auto && !isTaken(home))
      continue;
    const double gain = study.costs.isInScratch ? home.gain : 0;
    Proposal &proposal = add(study, home.home == Home::Local ? LocalizeRule : ScalarizeRule);
    proposal.gain = gain;
    if (!isTaken(home) || (isForCallers && &home != best))
      proposal.doubt = tooLittle;
    if (home.home == Home::Local)
      addLocal(proposal, study);
    else if (!proposal.doubt)
      addSplit(study, gain);
  }
}

} // namespace

std::vector<Proposal> placeArrays(const Site &site) {
  if (site.settings.home == Home::Private ||
      !(site.isEnabled(ScalarizeRule) || site.isEnabled(LocalizeRule)))
    return {};
  return Placer(site).run();
}

} // namespace unspill
