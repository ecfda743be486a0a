#include "source/edit/Replay.h"

#include "source/builds/Macros.h"
#include "source/builds/Merge.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>

using namespace clang;

namespace unspill {
namespace {

/// An arm may use further options that come with the one which selects it.
constexpr unsigned MostGuessedOptions = 6;

/// An option that would cure the error, for a name that `home` has no use for.
std::string guessOption(const Unit &home, const Parse::Error &error) {
  if (error.id != diag::err_undeclared_var_use && error.id != diag::err_unknown_typename)
    return {};
  const StringRef name = StringRef(error.text).split('\'').second.split('\'').first;
  const bool isUsed = llvm::any_of(home.macros().main().words, [&](const Word &word) {
    return word.text == name && home.trace().timesExpanded({word.offset, word.offset + 1}) > 0;
  });
  return isUsed || home.isDeclared(name)
             ? ""
             : "-D" + name.str() + (error.id == diag::err_unknown_typename ? "=int" : "=1");
}

/// Some authors stop a build with a stray token in the place of #error. No option can cure that.
bool isStop(const Unit &unit, Range arm, const Refusal &problem) {
  const auto *origin = std::get_if<Origin>(&problem.place);
  return origin && unit.macros().main().wordsIn(arm).empty() &&
         unit.text().origin(arm.begin) <= *origin && *origin < unit.text().origin(arm.end);
}

/// Whether a build could take the arm, and would differ for it.
bool holdsCode(const Unit &unit, Range arm) {
  const Directives &text = unit.macros().main();
  bool defines = false;
  for (const Directive &directive : text.directivesIn(arm))
    if (const Range *branch = text.branchAround(directive.range.begin); branch && *branch == arm) {
      if (directive.kind == Directive::Error)
        return false;
      defines |= directive.kind == Directive::Define || directive.kind == Directive::Undef;
    }
  for (unsigned at = unit.macros().firstTokenFrom(arm.begin); at < arm.end;) {
    const ArrayRef<Directive> next = text.directivesIn({at, at + 1});
    if (next.empty())
      return true;
    at = unit.macros().firstTokenFrom(next.front().range.end);
  }
  return defines;
}

} // namespace

Refusal inBuild(const std::string &title, Refusal refusal) {
  refusal.reason = "in the build " + title + ", " + refusal.reason;
  if (refusal.cure.empty())
    refusal.cure = ListBuildsCure;
  return refusal;
}

Outcome Replay::addStart(OtherBuild other, Outcome &problem) {
  const Unit &home = transaction.unit();
  auto unit = draft.parser.parse(home.text(), other.build);
  for (unsigned guesses = 0; !other.isListed && guesses < MostGuessedOptions; ++guesses) {
    const std::string option = unit->errors().empty() ? "" : guessOption(home, unit->errors()[0]);
    if (option.empty() || llvm::is_contained(other.build.options, option))
      break;
    other.build.options.push_back(option);
    unit = draft.parser.parse(home.text(), other.build);
  }
  const auto isElsewhere = [&](const Parse::Error &error) {
    return !error.spoilsAll && unit->isInText(error.location) &&
           llvm::any_of(unit->functions(), [&](const FunctionDecl *function) {
             return function != unit->function(transaction.id) &&
                    unit->extent(function->getSourceRange()).contains(unit->offset(error.location));
           });
  };
  if (!checkNoNewError(home, *unit) ||
      (!other.build.forced.empty() && llvm::all_of(unit->errors(), isElsewhere))) {
    starts.push_back({std::move(other), std::move(unit)});
    return std::nullopt;
  }
  const Parse::Error &error = unit->errors().front();
  problem =
      inBuild(other.title, {unit->place(error.location), "the code cannot be read: " + error.text});
  return other.isListed && unit->function(transaction.id) ? problem : std::nullopt;
}

bool Replay::isTaken(Range arm) const {
  return llvm::any_of(starts, [&](const Start &start) { return start.unit->macros().takes(arm); });
}

Outcome Replay::findStarts(const Transaction &rewritten) {
  // The rewrite may name a built-in or a type that another build defines as a macro.
  const Unit &after = rewritten.unit();
  const ArrayRef<Word> added =
      after.macros().main().wordsIn(after.extent(rewritten.function().getSourceRange()));
  OtherBuilds found;
  if (auto refusal = findOtherBuilds(transaction.unit(), transaction.function(), added, draft.build,
                                     draft.program, draft.frontend, found))
    return refusal;
  if (rewritten.isUsersOwn)
    std::erase_if(found.builds, std::mem_fn(&OtherBuild::isDialect));
  Outcome problem;
  for (OtherBuild &other : found.builds)
    if (auto refusal = addStart(std::move(other), problem))
      return refusal;
  for (InactiveArm &arm : found.arms) {
    if (isTaken(arm.range) || !holdsCode(transaction.unit(), arm.range))
      continue;
    problem.reset();
    addStart(std::move(arm.forced), problem);
    if (problem && arm.isReachable && !isStop(transaction.unit(), arm.range, *problem))
      return problem;
  }
  return std::nullopt;
}

Outcome Replay::follow(const Start &start, Transaction &replay) const {
  replay.build = start.other.build;
  replay.current = start.unit;
  if (!start.unit->function(replay.id)) {
    const Range extent = transaction.unit().extent(transaction.function().getSourceRange());
    if (start.unit->tokensIn(extent).empty())
      return std::nullopt;
    return Refusal{transaction.unit().place(transaction.function().getLocation()),
                   "the function has another heading"};
  }
  if (auto refusal = checkOptionsAreModelled(replay.unit(), replay.function()))
    return refusal;
  const Outcome refusal = recipe(replay);
  return replay.isGuardedOff ? std::nullopt : refusal;
}

Outcome Replay::join(Transaction &rewritten, bool &differ) const {
  std::vector<Transaction> replays;
  std::vector<const Unit *> results{&rewritten.unit()};
  for (const Start &start : starts) {
    Transaction &replay = replays.emplace_back(transaction);
    replay.keepsUnused = rewritten.keepsUnused;
    if (auto refusal = follow(start, replay))
      return inBuild(start.other.title, *refusal);
    if (!replay.isGuardedOff && replay.unit().function(replay.id))
      results.push_back(&replay.unit());
  }

  differ = true;
  const Text merged = mergeArms(results);
  const auto home = draft.parser.parse(merged, draft.build);
  const char *differs = "the rewrite would have to differ here";
  if (const auto origin = findDifference(rewritten.unit(), *home))
    return Refusal{*origin, differs};
  for (const auto &[start, replay] : llvm::zip_equal(starts, replays)) {
    const auto joint = draft.parser.parse(merged, start.other.build);
    if (replay.unit().function(replay.id))
      if (const auto origin = replay.isGuardedOff ? findLoss(replay.unit(), *joint)
                                                  : findDifference(replay.unit(), *joint))
        return inBuild(start.other.title, {*origin, differs});
    if (auto error = checkNoNewError(*start.unit, *joint))
      return inBuild(start.other.title, *error);
    rewritten.replayed.emplace(start.other.build, start.other.title);
    rewritten.ownNames.insert_range(replay.ownNames.keys());
  }
  rewritten.current = home;
  return std::nullopt;
}

Outcome Replay::run() {
  Outcome first;
  // What one build leaves unused, another may need.
  for (const bool keepsUnused : {false, true}) {
    Transaction rewritten = transaction;
    rewritten.keepsUnused = keepsUnused;
    if (auto refusal = recipe(rewritten))
      return first ? first : refusal;
    if (rewritten.current == transaction.current)
      return std::nullopt;
    if (auto refusal = keepsUnused ? std::nullopt : findStarts(rewritten))
      return refusal;

    bool differ = false;
    const Outcome refusal = starts.empty() ? std::nullopt : join(rewritten, differ);
    if (!refusal) {
      rewritten.isTrial = rewritten.keepsUnused = false;
      transaction = std::move(rewritten);
      return std::nullopt;
    }
    first = first ? first : refusal;
    if (!differ)
      break;
  }
  return first;
}

} // namespace unspill
