#include "unspill/Optimize.h"

#include "rules/Rule.h"
#include "analysis/memory/CallGraph.h"
#include "engine/Passes.h"
#include "unspill/Rules.h"

#include <algorithm>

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
  for (const FunctionDecl *function :
       llvm::concat<const FunctionDecl *const>(unit.functions(), unit.parsed().headerFunctions))
    if (!error.spoilsAll && function->doesThisDeclarationHaveABody() &&
        isWithin(unit, error, function->getSourceRange()))
      return function;
  return nullptr;
}

using SettingsAt = std::function<Settings(const std::string &path, std::string_view function)>;

/// Whether one of the two functions reaches the other.
bool areRelated(const Unit &unit, StringRef first, StringRef second) {
  const auto reaches = [&](StringRef from, StringRef to) {
    return llvm::is_contained(functionsReachedBy(*unit.function(from)), unit.function(to));
  };
  return reaches(first, second) || reaches(second, first);
}

class Optimizer {
public:
  Optimizer(const Program &program, const SettingsAt &settingsAt)
      : program(program), draft(program), settingsAt(settingsAt) {}

  bool parses() const { return draft.unit()->errors().empty(); }
  void optimizeBuild(size_t build);
  Result finish();

private:
  /// Returns whether anything was committed.
  bool optimizeFunction(const std::string &name, std::vector<Report> &refusals);
  /// Returns whether the functions without an error can be worked on.
  bool reportParseErrors();
  void addError(const Remark &error);
  std::vector<std::string> editableFunctions();

  const Program &program;
  Draft draft;
  const SettingsAt &settingsAt;
  std::vector<Report> reports;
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

std::vector<std::string> Optimizer::editableFunctions() {
  const Unit &unit = *draft.unit();
  std::vector<std::string> names;
  for (const FunctionDecl *function : unit.functions()) {
    const Origin origin = unit.text().origin(unit.offset(function->getLocation()));
    // Rules name functions, so of several overloads only the first can be worked on.
    if (!draft.document().isEditable({origin, origin + 1}) ||
        unit.function(function->getName()) != function)
      continue;
    if (isKernel(*function) && !llvm::is_contained(result.kernels, function->getName()))
      result.kernels.push_back(function->getNameAsString());
    llvm::SmallPtrSet<const FunctionDecl *, 8> seen;
    if (unit.errors().empty() || !isBroken(unit, *function, seen))
      names.push_back(function->getNameAsString());
  }
  return names;
}

bool Optimizer::optimizeFunction(const std::string &name, std::vector<Report> &refusals) {
  const FunctionDecl *first = draft.unit()->function(name);
  if (!first)
    return false;
  Settings settings = settingsAt(draft.document().pathOf(draft.unit()->text().origin(
                                     draft.unit()->offset(first->getLocation()))),
                                 name);
  if (!settings.workGroupSize && program.workGroupSizes.contains(name))
    settings.workGroupSize = program.workGroupSizes.at(name);
  for (unsigned commits = 0; commits < MaxCommitsPerFunction; ++commits) {
    const std::shared_ptr<const Unit> unit = draft.unit();
    const FunctionDecl *function = unit->function(name);
    if (!function)
      return commits > 0;
    Site site(draft, *function, settings);
    for (const Pass pass : passes()) {
      pass(site);
      if (draft.unit() != unit)
        break;
    }
    for (const Remark &error : site.errors)
      addError(error);
    for (Report &report : site.reports)
      if (report.verdict == Verdict::Fixable)
        reports.push_back(std::move(report));
      else if (draft.unit() == unit)
        refusals.push_back(std::move(report));
    if (draft.unit() == unit)
      return commits > 0;
  }
  addError({draft.unit()->place(draft.unit()->function(name)->getLocation()),
            "the rules do not reach a fixed point in '" + name + "'"});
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
  std::vector<std::string> waiting = editableFunctions();

  std::map<std::string, std::vector<Report>> refusals;
  for (size_t next = 0; next < waiting.size(); ++next) {
    const std::string name = waiting[next];
    const std::shared_ptr<const Unit> before = draft.unit();
    refusals[name].clear();
    if (!optimizeFunction(name, refusals[name]))
      continue;
    // A rule may also have added a helper.
    for (const std::string &other : editableFunctions())
      if (other != name && !llvm::is_contained(ArrayRef(waiting).drop_front(next), other) &&
          (!before->function(other) || areRelated(*before, name, other)))
        waiting.push_back(other);
  }
  for (auto &[name, own] : refusals)
    llvm::move(own, std::back_inserter(reports));
}

Result Optimizer::finish() {
  const Document &document = draft.document();
  const auto message = [&](const Remark &remark) {
    return Message{document.location(remark.place), remark.text};
  };
  const auto originOf = [](const Report &report) {
    const auto *origin = std::get_if<Origin>(&report.subject.message.place);
    return origin ? *origin : report.touched.begin;
  };
  std::ranges::stable_sort(reports, {}, originOf);

  // Copies of one declaration, and several builds, report the same thing more than once.
  std::map<std::tuple<Origin, std::string, std::string, Verdict>, size_t> known;
  std::vector<std::pair<Range, size_t>> owners;
  for (const Report &report : reports) {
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
  for (const Change &change : document.changes(draft.unit()->text())) {
    const auto distance = [&](const std::pair<Range, size_t> &group) {
      return std::max(group.first.begin, change.range.begin) -
             std::min(group.first.end, std::max(group.first.begin, change.range.begin)) +
             (std::max(group.first.begin, change.range.end) - change.range.end);
    };
    const size_t finding = std::ranges::min(groups, {}, distance).second;
    result.findings[finding].edits.push_back(document.edit(change));
  }
  return std::move(result);
}

Result optimizeProgram(const Program &program, const SettingsAt &settingsAt) {
  Optimizer optimizer(program, settingsAt);
  if (!optimizer.parses() && !program.inIncluder.empty()) {
    Program included = program;
    included.pieces = std::exchange(included.inIncluder, {});
    return optimizeProgram(included, settingsAt);
  }
  for (size_t build = 0; build < program.builds.size(); ++build)
    optimizer.optimizeBuild(build);
  return optimizer.finish();
}

} // namespace

Result optimize(const Program &program, const SettingsFor &settingsFor) {
  return optimizeProgram(
      program, [&](const std::string &, std::string_view name) { return settingsFor(name); });
}

Result optimize(const Program &program, const Rules &rules) {
  return optimizeProgram(program, std::bind_front(&Rules::settings, std::cref(rules)));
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
