// Reports what the user's own matchers find, and replaces it if the rule says how.
//
//   match:   callExpr(callee(functionDecl(hasName("sqrt"))), hasArgument(0, expr().bind("x")))
//   replace: native_sqrt(${x})
//
//   y = sqrt(a + b);   =>   y = native_sqrt(a + b);
#include "rules/custom/ApplyCustomRules.h"

#include "rules/Rule.h"
#include "rules/custom/Matchers.h"
#include "engine/CustomRules.h"
#include "source/text/Comments.h"
#include "source/builds/Macros.h"
#include "source/text/Suppression.h"

#include <clang/Basic/OperatorPrecedence.h>

using namespace clang;

namespace unspill {
namespace {

DynTypedNode boundTo(const Match &match, const std::string &name) {
  const auto found = match.bound.find(name);
  return found == match.bound.end() ? DynTypedNode() : found->second;
}

/// What stands for a node that is not copied as it is written: its name, or its type's.
std::optional<std::string> nameFor(const DynTypedNode &node) {
  if (const auto *decl = node.get<NamedDecl>())
    return decl->getNameAsString();
  if (const auto *type = node.get<QualType>())
    return nameOf(*type);
  if (const auto *type = node.get<Type>())
    return nameOf(QualType(type, 0));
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
  for (Match &match : findMatches(rule.matcher, function, site.settings.workGroupSize)) {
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
                 : nameFor(node).value_or("...");
    text += rule.message.texts[index + 1];
  }
  const auto *decl = match.node.get<Decl>();
  return {rule.name,
          {unit.place(decl ? decl->getLocation() : match.node.getSourceRange().getBegin()), text}};
}

/// Refuses if the match could depend on how the program is built.
Outcome checkEveryBuild(const Unit &unit, const Match &match, Range range) {
  const SourceRange tokens = tokensOf(unit, match.node);
  for (const ExpandedToken &token : unit.tokens(tokens))
    if (const auto expansion = unit.macros().configurableMacroAt(token.location))
      return Refusal{unit.place(token.location), "build options can change '" +
                                                     expansion->macro->getName().str() +
                                                     "', and with it whether this matches"};
  if (const auto *use = findNode<DeclRefExpr>(match.node.get<Stmt>(), [&](const DeclRefExpr *name) {
        const auto *variable = dyn_cast<VarDecl>(name->getDecl());
        return variable && unit.macros().hasConfigurableType(variable);
      }))
    return Refusal{unit.place(use),
                   "build options can change the type of " + quote(use->getDecl())};
  return unit.macros().checkUnconditional(range);
}

Outcome checkReplaceable(const Unit &unit, const Template &replacement, const Match &match) {
  const Place here = unit.place(match.node.getSourceRange().getBegin());
  const auto range = unit.spelled(tokensOf(unit, match.node));
  const auto calls = unit.trace().callsAround(range.value_or(Range{}));
  if (!range || (!calls.empty() && calls.front()->range.begin != range->begin &&
                 (calls.front()->pastes || unit.trace().timesExpanded(*range) != 1)))
    return Refusal{here, "it comes from a macro, which may be used in other ways too"};
  if (auto refusal = checkEveryBuild(unit, match, *range))
    return refusal;

  std::vector<Range> comments = findComments(unit.text().str(), *range, unit.ast().getLangOpts());
  for (const std::string &name : replacement.names) {
    const DynTypedNode node = boundTo(match, name);
    if (nameFor(node))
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
    if (const auto word = nameFor(node))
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

Outcome replaceAll(Site &site, const CustomRule &rule, ArrayRef<const Match *> matches,
                   size_t total) {
  std::vector<Subject> subjects;
  for (const Match *match : matches)
    subjects.push_back(subjectOf(site.unit, rule, *match));
  const Place &first = subjects.front().message.place;
  Transaction transaction = site.begin();
  if (auto refusal = transaction.step([&](Edits &edits) -> Outcome {
        if (&edits.unit != &site.unit)
          return Refusal{first, "a macro call would have to be written out"};
        for (const Match *match : matches)
          replace(edits, *rule.replacement, *match);
        return std::nullopt;
      }))
    return refusal;
  if (findTargets(site, rule, transaction.unit(), transaction.function()).size() + matches.size() >
      total)
    return Refusal{first, "the rule matches its own replacement", "exclude that with unless()"};
  return site.commit(transaction, subjects);
}

/// Returns whether it committed.
bool applyRule(Site &site, const CustomRule &rule) {
  const Unit &unit = site.unit;
  const std::vector<Match> matches = findTargets(site, rule, unit, site.function);
  std::vector<const Match *> replaceable;
  for (const Match &match : matches) {
    if (!rule.replacement)
      site.reports.push_back({subjectOf(unit, rule, match), site.function.getNameAsString()});
    else if (auto refusal = checkReplaceable(unit, *rule.replacement, match))
      site.refuse(subjectOf(unit, rule, match), *refusal);
    else
      replaceable.push_back(&match);
  }

  // Inner matches go first, so that a template which repeats its operand makes no new ones.
  const auto rangeOf = [&](const Match *match) {
    return *unit.spelled(match->node.getSourceRange());
  };
  std::ranges::stable_sort(replaceable, {}, [&](const Match *match) {
    return std::pair(rangeOf(match).end, rangeOf(match).size());
  });
  std::vector<const Match *> innermost;
  for (const Match *match : replaceable)
    if (innermost.empty() || rangeOf(innermost.back()).end <= rangeOf(match).begin)
      innermost.push_back(match);
  if (innermost.size() > 1 && !replaceAll(site, rule, innermost, matches.size()))
    return true;
  for (const Match *match : replaceable) {
    const Outcome refusal = replaceAll(site, rule, match, matches.size());
    if (!refusal)
      return true;
    site.refuse(subjectOf(unit, rule, *match), *refusal);
  }
  return false;
}

} // namespace

void applyCustomRules(Site &site) {
  if (site.settings.customRules)
    for (const CustomRule &rule : *site.settings.customRules)
      if (site.isEnabled(rule.name) && applyRule(site, rule))
        return;
}

} // namespace unspill
