#include "source/edit/Transaction.h"

#include "source/builds/Merge.h"
#include "source/edit/ExpandMacros.h"
#include "source/edit/Meaning.h"
#include "source/edit/Replay.h"
#include "source/edit/Warnings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace unspill {
namespace {

/// Rounds of expansion, or repeats of one step. Each peels one level of nesting.
constexpr unsigned MaxRounds = 64;
/// No step may grow the text by more than this, even under `force`.
constexpr unsigned MaxGrowthBytes = 8 << 20;

constexpr const char *NotAnInput = "this part of the program is not among the inputs";

std::pair<Origin, std::string> identify(const Unit &unit, const Parse::Error &error) {
  const Place place = unit.place(error.location);
  const auto *origin = std::get_if<Origin>(&place);
  return {origin ? *origin : 0, error.text};
}

/// Whether the bytes that the range replaces, or else a neighbour, may be edited.
bool isEditable(const Document &document, const Text &text, Range range) {
  unsigned first = range.begin;
  while (first < text.size() && !text.isOriginal(first))
    ++first;
  unsigned end = range.end;
  while (end > 0 && !text.isOriginal(end - 1))
    --end;
  const auto holds = [&](unsigned from, unsigned to) {
    const auto [low, high] = std::minmax({text.origin(from), text.origin(to)});
    return document.isEditable({low, high + 1});
  };
  if (first < end)
    return holds(first, end - 1);
  return (first < text.size() && holds(first, first)) || (end > 0 && holds(end - 1, end - 1));
}

} // namespace

Outcome checkNoNewError(const Unit &before, const Unit &after) {
  for (const Parse::Error &error : after.errors())
    if (llvm::none_of(before.errors(), [&](const Parse::Error &old) {
          return identify(before, old) == identify(after, error);
        }))
      return Refusal{after.place(error.location),
                     "the rewritten code would not compile: " + error.text};
  return std::nullopt;
}

bool Transaction::hostRejectsWarnings() const {
  return llvm::any_of(draft->program.builds, [](const BuildOptions &options) {
    return llvm::any_of(options, [](llvm::StringRef option) {
      return llvm::is_contained(
          {"-Werror", "--Werror", "-Werror=all-warnings", "--Werror=all-warnings"}, option);
    });
  });
}

Outcome Transaction::checkWarnings(const Unit &before, const Unit &after) const {
  const bool areAllListed = after.parsed().context->search.areAllListed;
  if (isUsersOwn && !hostRejectsWarnings())
    return std::nullopt;
  if (auto refusal = checkNoNewWarning(before, after))
    return refusal;
  if (auto refusal = hostRejectsWarnings() ? checkNothingLeftUnused(before, after) : std::nullopt)
    return refusal;
  return areAllListed && !hostRejectsWarnings() ? std::nullopt
                                                : checkNoNewConstantOperand(before, after);
}

Edits Transaction::startEdits() const {
  return {unit(), function(), draft->outline ? &*draft->outline : nullptr, keepsUnused};
}

Outcome Transaction::expand(const std::set<unsigned> &calls) {
  // One level at a time keeps the names of inner macros. It is wrong where an argument had to be
  // expanded before it was pasted, which shows as other tokens.
  for (const Depth depth : {Depth::OneLevel, Depth::Full}) {
    Edits edits = startEdits();
    if (auto refusal = expandMacros(edits, calls, depth))
      return refusal;
    if (edits.empty())
      break;
    for (const Range range : edits.ranges())
      if (!isEditable(draft->pieces, unit().text(), range))
        return Refusal{unit().text().origin(range.begin), NotAnInput};
    const Text text = edits.finish();
    auto next = draft->parser.parse(text, build);
    if (next->function(id) && !findDifference(unit(), *next)) {
      current = std::move(next);
      isTrial = true;
      return std::nullopt;
    }
  }
  return Refusal{unit().text().origin(*calls.begin()), "this macro call cannot be written out"};
}

Outcome Transaction::accept(const Edits &edits, const Text &text) {
  const Place here = unit().place(function().getLocation());
  if (text.size() > draft->unit()->text().size() + MaxGrowthBytes)
    return Refusal{here, "the rewritten code would be more than 8 MB long"};
  auto next = draft->parser.parse(text, build);
  static const bool traces = std::getenv("UNSPILL_TRACE_STEPS") != nullptr;
  if (traces)
    llvm::errs() << "// ---- after a step in " << id.name << ", with '"
                 << llvm::join(build.options, " ") << "'\n"
                 << text.str() << "\n";
  if (auto error = checkNoNewError(unit(), *next))
    return error;
  if (next->parsed().hasUnreadCode && !unit().parsed().hasUnreadCode)
    return Refusal{here, "the host's code would no longer compile"};
  if (!next->function(id))
    return Refusal{here, "the rewritten code would lose this function"};
  ownNames.insert_range(edits.ownNames().keys());
  if (auto refusal = edits.isUsersOwn ? checkSameLayout(unit(), *next, text)
                                      : checkSameMeaning(unit(), *next, text, ownNames))
    return refusal;
  if (hostRejectsWarnings() && !next->parsed().context->search.areAllListed)
    if (auto refusal = checkNoNewConstantWithOption(*next, text))
      return refusal;
  isUsersOwn = edits.isUsersOwn;
  isGuardedOff =
      edits.addsGuard && build != draft->build && skipsNewGuard(*next, *next->function(id), text);
  current = std::move(next);
  isTrial = true;
  return std::nullopt;
}

Outcome Transaction::step(llvm::function_ref<Outcome(Edits &)> edit) {
  const Place here = unit().place(function().getLocation());
  for (unsigned round = 0; round < MaxRounds; ++round) {
    if (hasEnded())
      return Refusal{here, "the transaction has ended"};
    if (auto refusal = unit().checkIsKnown(function()))
      return refusal;
    Edits edits = startEdits();
    Outcome refusal = edit(edits);
    const std::vector<Range> ranges = edits.ranges();
    if (!draft->isFocused && (!ranges.empty() || !edits.callsInTheWay().empty())) {
      draft->isFocusWanted = true;
      continue;
    }
    const Text text = ranges.empty() ? Text() : edits.finish();
    if (!edits.callsInTheWay().empty()) {
      if (auto stuck = expand(edits.callsInTheWay()))
        return refusal ? refusal : stuck;
      continue;
    }
    if (refusal || edits.failure())
      return refusal ? refusal : edits.failure();
    if (ranges.empty() || text.str() == unit().text().str())
      return std::nullopt;
    for (const Range range : ranges)
      if (!isEditable(draft->pieces, unit().text(), range))
        return Refusal{unit().text().origin(range.begin), NotAnInput};
    return accept(edits, text);
  }
  return Refusal{here, "macros are nested too deeply in this function"};
}

Outcome Transaction::repeat(llvm::function_ref<Outcome(Edits &)> edit) {
  for (unsigned round = 0; round < MaxRounds; ++round) {
    const std::shared_ptr<const Unit> before = current;
    if (auto refusal = step(edit))
      return refusal;
    if (current == before)
      return std::nullopt;
  }
  return Refusal{unit().place(function().getLocation()), "this function is nested too deeply"};
}

Outcome Transaction::inEveryBuild(Recipe recipe) {
  invariant(!isTrial, "a recipe starts from text that holds in every build");
  return Replay(*this, recipe).run();
}

std::int64_t Transaction::addedLines() const {
  return static_cast<std::int64_t>(unit().text().str().count('\n')) -
         static_cast<std::int64_t>(draft->unit()->text().str().count('\n'));
}

Outcome Transaction::commit() {
  invariant(!isTrial && build == draft->build, "only what a recipe made can be committed");
  const Text &before = draft->unit()->text();
  const Text &after = unit().text();
  if (unit().isShared() && unit().declarations().size() > draft->unit()->declarations().size())
    return Refusal{unit().place(function().getLocation()),
                   "it needs a new name at file scope, which another program that holds this file "
                   "may have already"};
  if (unit().ast().getLangOpts().CPlusPlus)
    if (const auto strict = draft->parser.parseStrictly(after, build); !strict->errors().empty())
      if (auto refusal = checkNoNewError(*draft->parser.parseStrictly(before, build), *strict))
        return refusal;
  if (auto refusal = checkWarnings(*draft->unit(), unit()))
    return refusal;
  for (const auto &[other, title] : replayed) {
    const auto old = draft->parser.parse(before, other);
    const auto rewritten = draft->parser.parse(after, other);
    if (auto refusal = checkNoNewError(*old, *rewritten))
      return inBuild(title, *refusal);
    if (auto refusal = checkWarnings(*old, *rewritten))
      return inBuild(title, *refusal);
  }

  const llvm::StringRef old = before.str();
  const unsigned head = std::ranges::mismatch(old, after.str()).in1 - old.begin();
  unsigned tail = old.size();
  for (unsigned end = after.size();
       std::min(tail, end) > head && old[tail - 1] == after.str()[end - 1]; --end)
    --tail;
  const auto [first, last] = std::minmax({before.origin(head), before.origin(tail)});
  draft->touched = {first, last};
  draft->current = current;
  draft->hasCommits = true;
  return std::nullopt;
}

} // namespace unspill
