#include "source/edit/Transaction.h"

#include "source/edit/ExpandMacros.h"

#include <llvm/Support/raw_ostream.h>

namespace unspill {
namespace {

/// Rounds of expansion, or repeats of one step. Each peels one level of nesting.
constexpr unsigned MaxRounds = 64;
/// No step may grow the text by more than this, even under `force`.
constexpr unsigned MaxGrowthBytes = 8 << 20;

std::pair<Origin, std::string> identify(const Unit &unit, const Parse::Error &error) {
  const Place place = unit.place(error.location);
  const auto *origin = std::get_if<Origin>(&place);
  return {origin ? *origin : 0, error.text};
}

} // namespace

Draft::Draft(const Program &program)
    : builds(program.builds.size()), pieces(program), parser(program),
      current(parser.parse(pieces.text(), 0)) {
  for (const Parse::Error &error : current->errors())
    originalErrors[0].insert(identify(*current, error));
}

void Draft::selectBuild(size_t index) {
  if (index != build)
    current = parser.parse(current->text(), build = index);
}

Outcome Draft::checkNoNewError(const Unit &unit, size_t index) {
  if (!unit.errors().empty() && originalErrors.try_emplace(index).second) {
    const auto original = parser.parse(pieces.text(), index);
    for (const Parse::Error &error : original->errors())
      originalErrors[index].insert(identify(*original, error));
  }
  for (const Parse::Error &error : unit.errors())
    if (!originalErrors[index].contains(identify(unit, error)))
      return Refusal{unit.place(error.location),
                     "the rewritten code would not compile: " + error.text};
  return std::nullopt;
}

Outcome Transaction::expand(const std::set<unsigned> &calls) {
  // One level at a time keeps the names of inner macros. It is wrong where an argument had to be
  // expanded before it was pasted, which shows as other tokens.
  for (const Depth depth : {Depth::OneLevel, Depth::Full}) {
    Edits edits(unit(), function());
    if (auto refusal = expandMacros(edits, calls, depth))
      return refusal;
    if (edits.empty())
      break;
    auto next = draft->parser.parse(edits.finish(), draft->build, name);
    if (!next->function(name))
      continue;
    if (haveSameTokens(unit(), function(), *next, *next->function(name))) {
      current = std::move(next);
      return std::nullopt;
    }
  }
  return Refusal{unit().text().origin(*calls.begin()), "this macro call cannot be written out"};
}

Outcome Transaction::step(llvm::function_ref<Outcome(Edits &)> edit) {
  const Place here = unit().place(function().getLocation());
  for (unsigned round = 0; round < MaxRounds; ++round) {
    Edits edits(unit(), function());
    Outcome refusal = edit(edits);
    const bool changes = !edits.empty();
    Text text = changes ? edits.finish() : Text();
    if (!edits.callsInTheWay().empty()) {
      if (auto stuck = expand(edits.callsInTheWay()))
        return refusal ? refusal : stuck;
      continue;
    }
    if (refusal || edits.failure())
      return refusal ? refusal : edits.failure();
    if (!changes || text.str() == unit().text().str())
      return std::nullopt;
    if (text.size() > draft->unit()->text().size() + MaxGrowthBytes)
      return Refusal{here, "the rewritten code would be more than 8 MB long"};
    auto next = draft->parser.parse(std::move(text), draft->build, name);
    static const bool traces = std::getenv("UNSPILL_TRACE_STEPS") != nullptr;
    if (traces)
      llvm::errs() << "// ---- after a step in " << name << "\n" << next->text().str() << "\n";
    if (auto error = draft->checkNoNewError(*next, draft->build))
      return error;
    if (!next->function(name))
      return Refusal{here, "the rewritten code would lose this function"};
    current = std::move(next);
    return std::nullopt;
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

Outcome Transaction::commit() {
  const Text &before = draft->unit()->text();
  const Text &after = unit().text();
  for (const Change &change : draft->pieces.changes(after))
    if (!draft->pieces.isEditable(change.range))
      return Refusal{change.range.begin, "this part of the program is not among the inputs"};
  if (unit().isShared() && unit().declarations().size() > draft->unit()->declarations().size())
    return Refusal{unit().place(function().getLocation()),
                   "it needs a new name at file scope, which another program that holds this file "
                   "may have already"};
  std::shared_ptr<const Unit> whole;
  for (size_t build = 0; build < draft->builds; ++build) {
    auto parsed = draft->parser.parse(after, build);
    if (auto refusal = draft->checkNoNewError(*parsed, build))
      return refusal;
    if (build == draft->build)
      whole = std::move(parsed);
  }

  const llvm::StringRef old = before.str();
  const unsigned head = std::ranges::mismatch(old, after.str()).in1 - old.begin();
  unsigned tail = old.size();
  for (unsigned end = after.size();
       std::min(tail, end) > head && old[tail - 1] == after.str()[end - 1]; --end)
    --tail;
  const auto [first, last] = std::minmax({before.origin(head), before.origin(tail)});
  draft->touched = {first, last};
  current = draft->current = std::move(whole);
  return std::nullopt;
}

} // namespace unspill
