// Reports what the user's own matchers find, and replaces it if the rule says how.
//
//   match:   callExpr(callee(functionDecl(hasName("sqrt"))), hasArgument(0, expr().bind("x")))
//   replace: native_sqrt(${x})
//
//   y = sqrt(a + b);   =>   y = native_sqrt(a + b);
#include "analysis/values/Types.h"
#include "rules/Rule.h"
#include "rules/custom/CustomRule.h"
#include "rules/custom/Matchers.h"
#include "source/text/Comments.h"
#include "source/text/Suppression.h"

#include <clang/Basic/OperatorPrecedence.h>
#include <deque>

using namespace clang;

namespace unspill {
namespace {

DynTypedNode boundTo(const Match &match, const std::string &name) {
  const auto found = match.bound.find(name);
  return found == match.bound.end() ? DynTypedNode() : found->second;
}

/// What stands for a node that is not copied as it is written: its name, or its type's.
std::optional<std::string> nameFor(const Unit &unit, const DynTypedNode &node) {
  if (const auto *decl = node.get<NamedDecl>())
    return decl->getNameAsString();
  if (const auto *type = node.get<QualType>())
    return nameOf(unit, *type);
  if (const auto *type = node.get<Type>())
    return nameOf(unit, QualType(type, 0));
  return std::nullopt;
}

SourceRange tokensOf(const Unit &unit, const DynTypedNode &node) {
  const auto *statement = node.get<Stmt>();
  return statement && !isa<Expr>(statement) ? unit.withSemicolon(statement) : node.getSourceRange();
}

/// One match for each node to report, which becomes its `node`.
std::vector<Match> findTargets(const Site &site, const CustomRule &rule, const Unit &unit,
                               const FunctionDecl &function) {
  std::vector<Match> targets;
  llvm::DenseSet<SourceRange> seen;
  for (Match &match : findMatches(unit, rule.matcher, function, site.settings.workGroupSize)) {
    if (!rule.target.empty())
      match.node = boundTo(match, rule.target);
    const SourceRange range = match.node.getSourceRange();
    // An implicit cast has the range of its operand, and often matches as well.
    if (unit.isInText(range.getBegin()) && seen.insert(range).second &&
        !isSuppressed(unit.text().str(), unit.offset(range.getBegin()), rule.name))
      targets.push_back(std::move(match));
  }
  return targets;
}

Subject subjectOf(const Unit &unit, const CustomRule &rule, const Match &match) {
  std::string text = rule.message.texts.front();
  for (const auto [index, name] : llvm::enumerate(rule.message.names)) {
    const DynTypedNode node = boundTo(match, name);
    const auto *expr = node.get<Expr>();
    text += expr ? StringRef(unit.quote(expr)).drop_front().drop_back().str()
                 : nameFor(unit, node).value_or("...");
    text += rule.message.texts[index + 1];
  }
  const auto *decl = match.node.get<Decl>();
  return {rule.name,
          {unit.place(decl ? decl->getLocation() : match.node.getSourceRange().getBegin()), text}};
}

/// Refuses if the match could depend on how the program is built.
Outcome checkEveryBuild(const Unit &unit, const Match &match) {
  if (const Stmt *value =
          findNode(match.node.get<Stmt>(), [&](const Stmt *node) { return unit.optionAt(node); }))
    return Refusal{unit.place(value),
                   "build options can change '" + unit.optionAt(value)->name.str() + "'"};

  if (const auto *use = findNode<DeclRefExpr>(match.node.get<Stmt>(), [&](const DeclRefExpr *name) {
        const auto *variable = dyn_cast<VarDecl>(name->getDecl());
        return variable && hasGenericType(unit, variable);
      }))
    return Refusal{unit.place(use),
                   "build options can change the type of " + quote(use->getDecl())};
  return std::nullopt;
}

Outcome checkReplaceable(const Unit &unit, const Template &replacement, const Match &match) {
  const Place here = unit.place(match.node.getSourceRange().getBegin());
  const auto range = unit.spelled(tokensOf(unit, match.node));
  if (!range || !unit.standsOnce(*range))
    return Refusal{here, "it comes from a macro, which may be used in other ways too"};
  if (auto refusal = checkEveryBuild(unit, match))
    return refusal;

  std::vector<Range> comments = findComments(unit.text().str(), *range, unit.ast().getLangOpts());
  for (const std::string &name : replacement.names) {
    const DynTypedNode node = boundTo(match, name);
    if (nameFor(unit, node))
      continue;
    const auto part = unit.isInText(node.getSourceRange().getBegin())
                          ? unit.spelled(tokensOf(unit, node))
                          : std::nullopt;
    if (!part)
      return Refusal{here, "'" + name + "' is not bound to anything that is written out here"};
    std::erase_if(comments, [&](Range comment) { return part->contains(comment); });
  }
  for (const auto &[name, node] : match.bound) {
    const auto *expr = node.get<Expr>();
    const auto uses = llvm::count(replacement.names, name);
    if (expr && uses > 1 && expr->HasSideEffects(unit.ast()))
      return Refusal{unit.place(expr),
                     unit.quote(expr) + " has side effects, which would be repeated",
                     "give its value a variable"};
  }
  if (!comments.empty())
    return Refusal{unit.text().origin(comments.front().begin), "this comment would be lost",
                   "move it out of the code that matches"};
  return std::nullopt;
}

/// That of the loosest operator outside all brackets.
Precedence precedenceOfCode(const std::string &code, const LangOptions &language) {
  static constexpr Precedence ByLevel[] = {
      Precedence::Primary,       Precedence::Comma,      Precedence::Assignment,
      Precedence::Conditional,   Precedence::LogicalOr,  Precedence::LogicalAnd,
      Precedence::BitOr,         Precedence::BitXor,     Precedence::BitAnd,
      Precedence::Equality,      Precedence::Relational, Precedence::Relational,
      Precedence::Shift,         Precedence::Additive,   Precedence::Multiplicative,
      Precedence::Multiplicative};
  Lexer lexer(SourceLocation(), language, code.data(), code.data(), code.data() + code.size());
  Token token;
  lexer.LexFromRawLexer(token);
  const bool startsWithOperand = token.is(tok::raw_identifier) || token.isLiteral();
  Precedence loosest = startsWithOperand ? Precedence::Primary : Precedence::Unary;
  for (int depth = 0; token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    depth +=
        token.isOneOf(tok::l_paren, tok::l_square) - token.isOneOf(tok::r_paren, tok::r_square);
    if (depth == 0)
      loosest = std::min(loosest, ByLevel[getBinOpPrecedence(token.getKind(), true, false)]);
  }
  return loosest;
}

Text instantiate(Edits &edits, const Template &replacement, const Match &match) {
  Text text = replacement.texts.front();
  for (const auto [index, name] : llvm::enumerate(replacement.names)) {
    const DynTypedNode node = boundTo(match, name);
    const StringRef before = text.str().rtrim();
    const StringRef after = StringRef(replacement.texts[index + 1]).ltrim();
    const bool isDelimited = (before.empty() || StringRef("([,").contains(before.back())) &&
                             (after.empty() ? index + 1 == replacement.names.size()
                                            : StringRef(")],;").contains(after.front()));
    if (const auto word = nameFor(edits.unit, node))
      text += *word;
    else if (const auto *expr = node.get<Expr>())
      text += edits.copy(expr).as(isDelimited ? Precedence::Assignment : Precedence::Primary);
    else
      text += edits.copy(*edits.unit.spelled(tokensOf(edits.unit, node)));
    text += replacement.texts[index + 1];
  }
  return text;
}

void replace(Edits &edits, const Template &replacement, const Match &match) {
  const Text code = instantiate(edits, replacement, match);
  if (const auto *expr = match.node.get<Expr>())
    edits.replace(expr, {code, precedenceOfCode(code.str().str(), edits.unit.ast().getLangOpts())});
  else if (const auto *statement = match.node.get<Stmt>())
    edits.replaceStatement(statement, code);
  else if (const auto range = edits.locate(match.node.getSourceRange()))
    edits.replace(*range, code);
}

Range rangeOf(const Unit &unit, const Match &match) {
  return unit.spelled(match.node.getSourceRange()).value_or(Range{});
}

/// Replaces the matches that are written at `chosen`.
Outcome replaceAll(const Site &site, Transaction &transaction, const CustomRule &rule,
                   const std::set<Range> &chosen) {
  const Unit &unit = transaction.unit();
  const Place first = unit.text().origin(chosen.begin()->begin);
  const std::vector<Match> matches = findTargets(site, rule, unit, transaction.function());
  size_t left = matches.size();
  if (auto refusal = transaction.step([&](Edits &edits) -> Outcome {
        if (&edits.unit != &unit)
          return Refusal{first, "a macro call would have to be written out"};
        edits.isUsersOwn = true;
        for (const Match &match : matches) {
          if (!chosen.contains(rangeOf(unit, match)))
            continue;
          if (auto obstacle = checkReplaceable(unit, *rule.replacement, match))
            return obstacle;
          replace(edits, *rule.replacement, match);
          --left;
        }
        return std::nullopt;
      }))
    return refusal;
  if (findTargets(site, rule, transaction.unit(), transaction.function()).size() > left)
    return Refusal{first, "the rule matches its own replacement", "exclude that with unless()"};
  return std::nullopt;
}

void propose(const Site &site, const CustomRule &rule, unsigned batch,
             std::vector<Proposal> &proposals) {
  const Unit &unit = site.unit;
  std::vector<Match> matches = findTargets(site, rule, unit, site.function);
  // Inner matches go first, so that a template which repeats its operand makes no new ones.
  std::ranges::stable_sort(matches, {}, [&](const Match &match) {
    return std::pair(rangeOf(unit, match).end, rangeOf(unit, match).size());
  });
  const auto ranges = std::make_shared<std::deque<Range>>();
  const auto rewrite = [&site, &rule, ranges](Transaction &transaction,
                                              ArrayRef<const Proposal *> all) {
    std::set<Range> chosen;
    for (const Proposal *proposal : all)
      chosen.insert(*static_cast<const Range *>(proposal->target));
    return Attempt{transaction.inEveryBuild(
        [&](Transaction &attempt) { return replaceAll(site, attempt, rule, chosen); })};
  };
  unsigned batchEnd = 0;
  for (const Match &match : matches) {
    const Range &range = ranges->emplace_back(rangeOf(unit, match));
    Proposal &proposal = proposals.emplace_back(subjectOf(unit, rule, match), rewrite, &range);
    proposal.obstacle =
        rule.replacement ? checkReplaceable(unit, *rule.replacement, match) : Refusal{};
    if (!proposal.obstacle && batchEnd <= range.begin) {
      proposal.batch = batch;
      batchEnd = range.end;
    }
  }
}

} // namespace

std::vector<Proposal> applyCustomRules(const Site &site) {
  std::vector<Proposal> proposals;
  if (site.settings.customRules)
    for (const auto [number, rule] : llvm::enumerate(*site.settings.customRules))
      if (site.isEnabled(rule.name))
        propose(site, rule, number, proposals);
  return proposals;
}

} // namespace unspill
