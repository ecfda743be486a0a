#include "unspill/Optimize.h"

#include "analysis/memory/CallGraph.h"
#include "analysis/uniformity/Launches.h"
#include "engine/Passes.h"
#include "language/Language.h"
#include "rules/Chooser.h"
#include "unspill/Programs.h"
#include "unspill/Rules.h"

#include <algorithm>
#include <deque>

using namespace clang;

namespace unspill {
namespace {

/// A function's transactions. Only a rule that matches its own output gets near this.
constexpr unsigned MaxCommitsPerFunction = 500;

bool isWithin(const Unit &unit, const Parse::Error &error, SourceRange tokens) {
  const CharSourceRange range = unit.sources().getExpansionRange(tokens);
  const SourceLocation at = unit.sources().getExpansionLoc(error.location);
  return range.getBegin() <= at && at <= range.getEnd();
}

/// Whether the function, or one that it reaches, has a parse error.
bool isBroken(const Unit &unit, const FunctionDecl &function,
              llvm::SmallPtrSetImpl<const FunctionDecl *> &seen) {
  if (!seen.insert(&function).second)
    return false;
  const auto isInside = [&](const Parse::Error &error) {
    return isWithin(unit, error, function.getSourceRange());
  };
  return function.isInvalidDecl() || llvm::any_of(unit.errors(), isInside) ||
         findNode<Expr>(function.getBody(), [&](const Expr *expr) {
           const auto *call = dyn_cast<CallExpr>(expr);
           const FunctionDecl *callee = call ? definitionCalledBy(call) : nullptr;
           return expr->containsErrors() || (callee && isBroken(unit, *callee, seen));
         });
}

/// The function that the error is confined to. Any other error may change what all of them mean.
const FunctionDecl *functionWith(const Unit &unit, const Parse::Error &error) {
  std::vector<const FunctionDecl *> others = unit.reachedFunctions();
  llvm::append_range(others, unit.parsed().headerFunctions);
  for (const FunctionDecl *function :
       llvm::concat<const FunctionDecl *const>(unit.functions(), ArrayRef(others)))
    if (!error.spoilsAll && function->doesThisDeclarationHaveABody() &&
        isWithin(unit, error, function->getSourceRange()))
      return function;
  return nullptr;
}

using SettingsAt = std::function<Settings(const std::string &path, std::string_view function)>;

/// A report, with where it came from.
struct Record : Report {
  std::string function;
  /// The origins that its transaction touched.
  Range touched;
};

BuildSearch searchOf(const Settings &settings) {
  return {settings.allBuildsListed, settings.maxOtherBuilds};
}

class Optimizer {
public:
  Optimizer(const Program &program, const SettingsAt &settingsAt)
      : program(program), settingsAt(settingsAt),
        draft(program, languageOf(program), searchOf(settingsAt(pathOf(program), ""))) {}

  /// In every build.
  bool parses() {
    return llvm::all_of(llvm::seq(program.builds.size()), [&](size_t build) {
      draft.selectBuild(build);
      return draft.unit()->errors().empty();
    });
  }
  void optimizeBuild(size_t build);
  Result finish();

private:
  /// Returns whether anything was committed.
  bool optimizeFunction(const DeclId &id, std::vector<Record> &refusals);
  /// Holds the rounds until one commits. Otherwise gives the refusals of them all.
  Choice takeTurn(const DeclId &id, const Settings &settings);
  /// Returns whether the functions without an error can be worked on.
  bool reportParseErrors();
  void addError(const Remark &error);
  /// Those of the draft's unit. Also takes note of the kernels there.
  std::vector<DeclId> editableFunctions();

  const Program &program;
  const SettingsAt &settingsAt;
  Draft draft;
  std::vector<Record> reports;
  std::map<DeclId, ConstantUse> constants;
  std::map<DeclId, std::int64_t> addedLines;
  llvm::StringSet<> kernels;
  Result result;
};

void Optimizer::addError(const Remark &error) {
  const Message message{draft.document().location(error.place), error.text};
  const auto isSame = [&](const Message &other) {
    return other.text == message.text && other.location.offset == message.location.offset;
  };
  if (llvm::none_of(result.errors, isSame))
    result.errors.push_back(message);
}

std::vector<DeclId> Optimizer::editableFunctions() {
  const Unit &unit = *draft.unit();
  std::vector<DeclId> ids;
  for (const FunctionDecl *function : unit.functions()) {
    DeclId id = unit.idOf(*function);
    if (isKernel(*function))
      constants[id] = constantUseOf(unit, *function);
    if (!draft.document().isEditable({id.origin, id.origin + 1}))
      continue;
    if (isKernel(*function) && kernels.insert(id.name).second)
      result.kernels.push_back(id.name);
    llvm::SmallPtrSet<const FunctionDecl *, 8> seen;
    if ((unit.errors().empty() && !unit.parsed().hasUnreadCode) || !isBroken(unit, *function, seen))
      ids.push_back(std::move(id));
  }
  return ids;
}

Choice Optimizer::takeTurn(const DeclId &id, const Settings &settings) {
  const std::shared_ptr<const Unit> unit = draft.unit();
  const FunctionDecl &function = *unit->function(id);
  const Budget budget = budgetOf(*unit, function, settings, addedLines[id]);
  std::vector<Remark> errors;
  const Site site{*unit, function, settings, budget, constants, draft.start(), {draft, id}, errors};
  Choice refusals;
  for (const std::vector<Rule> &round : rounds()) {
    std::vector<Proposal> proposals;
    for (const Rule rule : round)
      llvm::append_range(proposals, rule(site));
    Choice choice = choose(site, proposals);
    if (choice.hasCommitted || draft.wantsFocus())
      return choice;
    llvm::append_range(refusals.reports, choice.reports);
  }
  for (const Remark &error : errors)
    addError(error);
  return refusals;
}

bool Optimizer::optimizeFunction(const DeclId &id, std::vector<Record> &refusals) {
  Settings settings = withPolicy(settingsAt(draft.document().pathOf(id.origin), id.name));
  if (!settings.workGroupSize && program.workGroupSizes.contains(id.name))
    settings.workGroupSize = program.workGroupSizes.at(id.name);

  if (const FunctionDecl *function = draft.start().function(id);
      function && has(draft.start(), Feature::LaunchSites))
    learnFromLaunches(draft.start(), *function, settings);
  for (unsigned commits = 0; draft.unit()->function(id);) {
    Choice choice = takeTurn(id, settings);
    if (draft.wantsFocus()) {
      draft.focus(id.name);
      continue;
    }
    for (Report &report : choice.reports)
      (choice.hasCommitted ? reports : refusals)
          .push_back(
              {std::move(report), id.name, choice.hasCommitted ? draft.lastCommit() : Range()});
    if (!choice.hasCommitted)
      return commits > 0;
    addedLines[id] += choice.addedLines;
    invariant(++commits < MaxCommitsPerFunction, "the rules reach a fixed point");
  }
  return false;
}

bool Optimizer::reportParseErrors() {
  const Unit &unit = *draft.unit();
  const bool areConfined = llvm::all_of(
      unit.errors(), [&](const Parse::Error &error) { return functionWith(unit, error); });
  // The errors after the first in a function, or in a broken file, mostly follow from it.
  llvm::SmallPtrSet<const FunctionDecl *, 8> functions;
  llvm::StringSet<> texts;
  for (const Parse::Error &error : unit.errors().take_front(areConfined ? unit.errors().size() : 1))
    if (functions.insert(functionWith(unit, error)).second && texts.insert(error.text).second)
      addError({unit.place(error.location),
                error.hint.empty() ? error.text : error.text + "; " + error.hint});
  return areConfined;
}

void Optimizer::optimizeBuild(size_t build) {
  draft.selectBuild(build);
  if (!reportParseErrors())
    return;
  // A change to one function can open a way in its callers and callees, so those get another turn.
  const std::vector<DeclId> all = editableFunctions();
  std::deque<DeclId> waiting(all.begin(), all.end());
  std::set<DeclId> isWaiting(all.begin(), all.end());
  std::map<DeclId, std::vector<Record>> refusals;
  for (; !waiting.empty(); waiting.pop_front()) {
    const DeclId id = waiting.front();
    isWaiting.erase(id);
    refusals[id].clear();
    draft.turnTo(id.name);
    // It may be about to inline them.
    std::set<DeclId> helpers;
    if (const FunctionDecl *function = draft.unit()->function(id))
      for (const FunctionDecl *helper : functionsReachedBy(*function))
        helpers.insert(draft.unit()->idOf(*helper));
    if (!optimizeFunction(id, refusals[id]))
      continue;
    // The unit now has only the function's relatives, among them any helper that a rule has added.
    const Unit &unit = *draft.unit();
    const auto reaches = [&](const DeclId &from, const DeclId &to) {
      return llvm::is_contained(functionsReachedBy(*unit.function(from)), unit.function(to));
    };
    // Its kernels may have got launch bounds, which their other helpers can use.
    if (has(unit, Feature::LaunchSites) && unit.function(id))
      for (const FunctionDecl *kernel : kernelsReaching(unit, *unit.function(id)))
        for (const FunctionDecl *helper : functionsReachedBy(*kernel))
          helpers.insert(unit.idOf(*helper));
    for (const DeclId &other : editableFunctions())
      if (other != id && (helpers.contains(other) || reaches(id, other) || reaches(other, id)) &&
          isWaiting.insert(other).second)
        waiting.push_back(other);
  }
  for (auto &[name, own] : refusals)
    llvm::move(own, std::back_inserter(reports));
}

Result Optimizer::finish() {
  const Document &document = draft.document();
  const auto message = [&](const Remark &remark) {
    return Message{document.location(remark.place), languageOf(program).reword(remark.text)};
  };
  const auto originOf = [](const Record &report) {
    const auto *origin = std::get_if<Origin>(&report.subject.message.place);
    return origin ? *origin : report.touched.begin;
  };
  std::ranges::stable_sort(reports, {}, originOf);

  // Copies of one declaration, and several builds, report the same thing more than once.
  std::map<std::tuple<Origin, std::string, std::string, Verdict>, size_t> known;
  std::vector<std::pair<Range, size_t>> owners;
  for (const Record &report : reports) {
    const Subject &subject = report.subject;
    const auto [entry, isNew] =
        known.try_emplace({originOf(report), subject.rule, subject.message.text, report.verdict},
                          result.findings.size());
    if (isNew) {
      result.findings.push_back(
          {subject.rule, report.function, report.verdict, message(subject.message)});
      llvm::transform(subject.notes, std::back_inserter(result.findings.back().notes), message);
    }
    if (report.verdict == Verdict::Fixable)
      owners.emplace_back(report.touched, entry->second);
  }
  if (owners.empty())
    return std::move(result);

  // Transactions that touched the same stretch of text cannot be applied apart.
  llvm::sort(owners);
  std::vector<std::pair<Range, size_t>> groups;
  for (const auto &[range, finding] : owners) {
    if (groups.empty() || range.begin > groups.back().first.end)
      groups.emplace_back(range, finding);
    groups.back().first.end = std::max(groups.back().first.end, range.end);
    groups.back().second = std::min(groups.back().second, finding);
  }
  for (const Change &change : document.changes(draft.text())) {
    invariant(document.isEditable(change.range), "only the inputs are edited");
    const auto distance = [&](const std::pair<Range, size_t> &group) {
      return std::max(group.first.begin, change.range.begin) -
             std::min(group.first.end, std::max(group.first.begin, change.range.begin)) +
             (std::max(group.first.begin, change.range.end) - change.range.end);
    };
    const auto next = llvm::partition_point(
        groups, [&](const auto &group) { return group.first.end < change.range.begin; });
    const size_t finding =
        std::ranges::min(std::span(next - (next != groups.begin()), next + (next != groups.end())),
                         {}, distance)
            .second;
    result.findings[finding].edits.push_back(document.edit(change));
  }
  return std::move(result);
}

Result optimizeProgram(const Program &program, const SettingsAt &settingsAt) {
  Optimizer optimizer(program, settingsAt);
  if (!program.inIncluder.empty() && !optimizer.parses()) {
    Program included = program;
    included.pieces = std::exchange(included.inIncluder, {});
    return optimizeProgram(included, settingsAt);
  }
  try {
    for (size_t build = 0; build < program.builds.size(); ++build)
      optimizer.optimizeBuild(build);
    return optimizer.finish();
  } catch (const BrokenInvariant &broken) {
    return {.errors = {{{pathOf(program)},
                        "left as it was, because of a fault in unspill: it is not so that " +
                            broken.claim}}};
  }
}

} // namespace

Result optimize(const Program &program, const SettingsFor &settingsFor) {
  return optimizeProgram(
      program, [&](const std::string &, std::string_view name) { return settingsFor(name); });
}

Result optimize(const Program &program, const Rules &rules) {
  return optimizeProgram(program,
                         std::bind_front(&Rules::settings, rules.forLanguage(program.language)));
}

std::string applyEdits(std::string_view bytes, std::string_view path,
                       std::span<const Finding> findings) {
  std::vector<const Edit *> edits;
  for (const Finding &finding : findings)
    for (const Edit &edit : finding.edits)
      if (edit.path == path)
        edits.push_back(&edit);
  std::ranges::stable_sort(edits, {}, &Edit::offset);
  std::string result;
  std::size_t done = 0;
  for (const Edit *edit : edits) {
    result.append(bytes.substr(done, edit->offset - done)).append(edit->text);
    done = edit->offset + edit->length;
  }
  return result.append(bytes.substr(done));
}

std::span<const RuleDescription> builtinRules() {
  static constexpr RuleDescription rules[] = {
      {"scalarize-array",
       "A private array becomes scalar variables, and the loops over it are unrolled."},
      {"localize-array", "A private array under a data-dependent index moves to __local, one "
                         "conflict-free column per work-item."},
      {"stage-table", "A read-only table goes where its index pattern is fast: __constant if the "
                      "index is uniform, a copy in __local if not."},
      {"broadcast-uniform", "Loads that are the same for the whole work-group are made once and "
                            "shared through __local."},
      {"group-index", "get_global_id(d) / get_local_size(d) becomes the group id."},
      {"work-group-size", "Adds reqd_work_group_size from the stated launch size."}};
  return rules;
}

} // namespace unspill
