#include "source/builds/Merge.h"

#include "source/builds/Macros.h"

using namespace clang;

namespace unspill {
namespace {

/// A text cut at its conditional directives.
struct Segments {
  explicit Segments(const Unit &unit) : unit(unit) {
    unsigned start = 0;
    for (const Directive &directive : unit.macros().main().all)
      if (directive.isConditional()) {
        ranges.push_back({start, directive.range.end});
        tests.push_back(unit.text().str().slice(directive.range.begin, directive.range.end));
        start = directive.range.end;
      }
    ranges.push_back({start, unit.text().size()});
  }
  bool isActive(size_t index) const { return !unit.tokensIn(ranges[index]).empty(); }

  const Unit &unit;
  std::vector<Range> ranges;
  std::vector<StringRef> tests;
};

StringRef spellingOf(const Unit &unit, const ExpandedToken &token) {
  const SourceLocation spelled = unit.sources().getSpellingLoc(token.location);
  // The line number of a diagnostic may follow the text.
  if (unit.sources().isWrittenInScratchSpace(spelled) && token.kind != tok::identifier &&
      llvm::any_of(unit.macros().files(),
                   [](const Macros::File &file) { return file.directives->namesPosition; }))
    return {};
  return {unit.sources().getCharacterData(spelled),
          Lexer::MeasureTokenLength(spelled, unit.sources(), unit.ast().getLangOpts())};
}

bool isNeverTaken(const Unit &unit, const IfStmt *branch) {
  bool value = true;
  return branch->getElse() && !branch->getCond()->containsErrors() &&
         branch->getCond()->EvaluateAsBooleanCondition(value, unit.ast()) && !value;
}

std::vector<const ExpandedToken *> liveTokensOf(const Unit &unit) {
  llvm::DenseSet<const ExpandedToken *> dead;
  for (const FunctionDecl *function : unit.functions())
    forEach<IfStmt>(function->getBody(), [&](const IfStmt *branch) {
      if (isNeverTaken(unit, branch) && !findNode(branch->getThen(), llvm::IsaPred<LabelStmt>))
        for (const ExpandedToken &token : unit.tokens(branch->getThen()->getSourceRange()))
          dead.insert(&token);
    });
  std::vector<const ExpandedToken *> live;
  for (const ExpandedToken &token : unit.trace().tokens)
    if (!dead.contains(&token))
      live.push_back(&token);
  return live;
}

} // namespace

Text mergeArms(ArrayRef<const Unit *> results) {
  std::vector<Segments> all;
  for (const Unit *result : results)
    all.emplace_back(*result);
  // Where more arms are active, a guard may have had to take in more, and so repeated more of them.
  const std::vector<StringRef> tests = std::ranges::max_element(all, {}, [](const Segments &one) {
                                         return one.tests.size();
                                       })->tests;
  std::vector<Segments> alike;
  llvm::copy_if(all, std::back_inserter(alike),
                [&](const Segments &one) { return one.tests == tests; });

  Text merged;
  for (size_t index = 0; index < alike.front().ranges.size(); ++index) {
    // An arm with no tokens in any result is dead, or a rewrite has emptied it.
    const Segments &source = *std::ranges::min_element(alike, {}, [&](const Segments &segments) {
      return segments.isActive(index) ? 0 : 1 + segments.ranges[index].size();
    });
    merged.append(source.unit.text(), source.ranges[index]);
  }
  return merged;
}

std::optional<Origin> findDifference(const Unit &left, const Unit &right) {
  const std::vector<ExpandedToken> &ours = left.trace().tokens;
  const auto [own, other] = std::ranges::mismatch(
      ours, right.trace().tokens, [&](const ExpandedToken &a, const ExpandedToken &b) {
        return a.kind == b.kind && spellingOf(left, a) == spellingOf(right, b);
      });
  if (own == ours.end() && other == right.trace().tokens.end())
    return std::nullopt;
  return left.text().origin(own == ours.end() ? left.text().size() : own->offset);
}

bool skipsNewGuard(const Unit &unit, const FunctionDecl &function, const Text &edited) {
  return findNode<IfStmt>(function.getBody(), [&](const IfStmt *branch) {
    return edited.mark(unit.offset(branch->getIfLoc())) == Unmarked && isNeverTaken(unit, branch);
  });
}

std::optional<Origin> findLoss(const Unit &guarded, const Unit &merged) {
  const std::vector<const ExpandedToken *> all = liveTokensOf(merged);
  auto next = all.begin();
  for (const ExpandedToken *token : liveTokensOf(guarded)) {
    next = std::find_if(next, all.end(), [&](const ExpandedToken *other) {
      return other->kind == token->kind &&
             spellingOf(merged, *other) == spellingOf(guarded, *token);
    });
    if (next++ == all.end())
      return guarded.text().origin(token->offset);
  }
  return std::nullopt;
}

} // namespace unspill
