#include "source/edit/Edits.h"

#include "source/builds/Macros.h"
#include "source/parse/Outline.h"
#include "source/text/Comments.h"
#include "source/text/Style.h"

using namespace clang;

namespace unspill {
namespace {

bool isBlank(StringRef text) { return text.trim(" \t\f").empty(); }

/// Whether `left` and `right` would lex as one token if they touched.
bool wouldFuse(char left, char right) {
  return (isAsciiIdentifierContinue(left) && isAsciiIdentifierContinue(right)) ||
         (left == right && StringRef("+-&").contains(left)) || (left == '/' && right == '*');
}

/// The indentation of the code in `range`, which may start with directives at the left edge.
StringRef marginOf(StringRef source, Range range) {
  size_t at = range.begin;
  while (source.substr(at).ltrim(" \t").starts_with("#") && source.find('\n', at) < range.end)
    at = source.find('\n', at) + 1;
  return indentationAt(source, at);
}

} // namespace

const MacroCall *Edits::callAround(Range range) const {
  const auto around = unit.trace().callsAround(range);
  return around.empty() || around.front()->range.begin == range.begin ? nullptr : around.front();
}

void Edits::requireWritten(SourceLocation location) {
  if (location.isMacroID() && unit.isInText(location))
    blocked.insert(unit.offset(location));
}

std::optional<Range> Edits::locate(SourceRange range) {
  if (!unit.isInText(range.getBegin()) || !unit.isInText(range.getEnd())) {
    failed = Refusal{unit.place(range.getBegin()), "this is in an included file"};
    return std::nullopt;
  }
  if (const auto spelled = unit.spelled(range))
    return spelled;
  const SourceManager &sources = unit.sources();
  const LangOptions &language = unit.ast().getLangOpts();
  const auto [begin, end] = std::minmax({unit.offset(sources.getFileLoc(range.getBegin())),
                                         unit.offset(sources.getFileLoc(range.getEnd()))});
  if (const auto around = unit.trace().callsAround({begin, end + 1}); !around.empty()) {
    blocked.insert(around.back()->range.begin);
    return std::nullopt;
  }
  const bool beginShows = range.getBegin().isFileID() ||
                          Lexer::isAtStartOfMacroExpansion(range.getBegin(), sources, language);
  requireWritten(beginShows ? range.getEnd() : range.getBegin());
  if (blocked.empty())
    failed = Refusal{unit.place(range.getBegin()), "this cannot be edited as it is written"};
  return std::nullopt;
}

unsigned Edits::startOfHints(const Stmt *loop) {
  const unsigned keyword = unit.offset(loop->getBeginLoc());
  const ArrayRef<ExpandedToken> before = unit.trace().tokensIn({0, keyword});
  const auto *attributed = dyn_cast<AttributedStmt>(unit.parent(loop));
  unsigned start = attributed ? unit.offset(attributed->getBeginLoc()) : keyword;
  const auto *previous = std::prev(
      llvm::partition_point(before, [&](const ExpandedToken &t) { return t.expansion < start; }));
  const Range gap{unit.extent(previous->location).end, start};
  // A hint that only other builds see, in a conditional or a macro, belongs to the loop as well.
  const ArrayRef<Directive> directives = unit.macros().main().directivesIn({gap.begin, keyword});
  unsigned floor = gap.begin;
  for (const Word &word : llvm::reverse(unit.macros().main().wordsIn(gap))) {
    if (llvm::any_of(directives, [&](const Directive &d) { return d.range.contains(word.offset); }))
      continue;
    const MacroCall *call = unit.trace().callAt(word.offset);
    if (!call || !call->macro->isObjectLike() || !word.text.contains_insensitive("unroll")) {
      floor = word.offset;
      break;
    }
    start = word.offset;
  }
  int depth = 0;
  bool hasHint = false;
  for (const Directive &directive : llvm::reverse(directives)) {
    const bool isHint = directive.kind == Directive::Hint;
    depth += (directive.kind == Directive::EndIf) - (directive.kind == Directive::If);
    if (directive.range.begin < floor || depth < 0 ||
        (depth == 0 && directive.kind == Directive::Else) || !(isHint || directive.isConditional()))
      break;
    hasHint |= isHint;
    if (depth == 0 && std::exchange(hasHint, false))
      start = std::min(start, directive.range.begin);
  }
  return start;
}

std::optional<Range> Edits::locateStatement(const Stmt *statement) {
  if (const auto *attributed = dyn_cast<AttributedStmt>(statement);
      attributed && isLoop(attributed->getSubStmt()))
    statement = attributed->getSubStmt();
  std::optional<Range> range = locate(unit.withSemicolon(statement));
  if (range && isLoop(statement) && !callAround(*range))
    range->begin = startOfHints(statement);
  // New statements may hold commas and directives, which an argument cannot.
  if (const MacroCall *call = range ? callAround(*range) : nullptr) {
    blocked.insert(call->range.begin);
    return std::nullopt;
  }
  return range;
}

void Edits::requireWhole(Range range) {
  if (const Directive *directive = unit.macros().main().findUnmatched(range))
    failed = Refusal{unit.text().origin(directive->range.begin),
                     "this conditional holds only a part of the code that would change",
                     "make it hold whole statements"};
}

Range Edits::withWholeConditionals(Range range) const {
  const Directives &text = unit.macros().main();
  Range wider = range;
  while (const Directive *unmatched = text.findUnmatched(wider)) {
    const auto around = text.conditionalsAround(unmatched->range.begin + 1);
    if (around.empty() || wider.contains(around.back()->range))
      return range;
    wider = {std::min(wider.begin, around.back()->range.begin),
             std::max(wider.end, around.back()->range.end)};
  }
  return unit.tokensIn(wider).size() == unit.tokensIn(range).size() ? wider : range;
}

unsigned Edits::topOf(const CompoundStmt *block) const {
  const Range brace = unit.extent(block->getLBracLoc());
  const unsigned first = unit.tokensIn({brace.end, unit.text().size()}).front().expansion;
  Range top = brace;
  for (const Directive &directive : unit.macros().main().directivesIn({brace.end, first}))
    if (directive.kind == Directive::Other)
      top.end = directive.range.end;
  return withTrailingComment(withWholeConditionals(top)).end;
}

std::vector<Range> Edits::ranges() const {
  return {llvm::make_first_range(edits).begin(), llvm::make_first_range(edits).end()};
}

void Edits::replace(Range range, const Text &text) {
  invariant(range.begin <= range.end && range.end <= unit.text().size(),
            "an edit lies within the text");
  requireWhole(range);
  const StringRef source = unit.text().str();
  const StringRef margin = marginOf(source, range);
  Text placed = indent(text, margin);
  if (StringRef missing = margin;
      !text.empty() && missing.consume_front(indentationAt(source, range.begin)))
    placed = missing + placed;
  if (range.size() == 0) {
    edits[range].text += placed;
    return;
  }
  if (!text.empty() && range.begin > 0 && wouldFuse(source[range.begin - 1], text.str().front()))
    placed = " " + placed;
  if (const MacroCall *call = callAround(range)) {
    if (const auto same = edits.find(range); same != edits.end()) {
      if (same->second.text.str() != placed.str())
        blocked.insert(call->range.begin);
      ++same->second.times;
      return;
    }
  }
  for (auto inner = edits.upper_bound({range.begin, range.begin});
       inner != edits.end() && inner->first.begin < range.end;)
    inner = range.contains(inner->first) ? edits.erase(inner) : std::next(inner);
  edits[range].text = std::move(placed);
}

void Edits::replaceArgumentAlike(Range range, const Text &text) {
  edits.erase(range);
  replace(range, text);
  edits[range].times = unit.trace().timesExpanded(range);
}

void Edits::replace(const Expr *expr, const Expression &value) {
  if (const auto range = locate(expr->getSourceRange())) {
    // Another definition of the macro, or another use of the argument, may bind tighter.
    const MacroCall *call = callAround(*range);
    const Stmt *user = call ? unit.user(expr) : nullptr;
    const auto outer = user ? unit.spelled(user->getSourceRange()) : std::nullopt;
    const bool isWholeArgument = user && (!outer || callAround(*outer) != call);
    const Precedence needed = isWholeArgument
                                  ? Precedence::Primary
                                  : std::max(call ? Precedence::Assignment : Precedence::Comma,
                                             precedenceNeededAt(unit, expr));
    replace(*range, value.as(needed));
    edits[*range].precedence = value.precedence < needed ? Precedence::Primary : value.precedence;
  }
}

Range Edits::withTrailingComment(Range range) const {
  const StringRef rest = unit.text().str().substr(range.end).split('\n').first;
  const StringRef comment = rest.trim();
  if ((comment.starts_with("//") && !comment.ends_with("\\")) ||
      (comment.starts_with("/*") && comment.find("*/") + 2 == comment.size()))
    range.end += rest.rtrim().size();
  return range;
}

void Edits::replaceStatement(const Stmt *statement, const Text &code) {
  std::optional<Range> range = locateStatement(statement);
  if (!range)
    return;
  const StringRef source = unit.text().str();
  const size_t lineStart = source.rfind('\n', range->begin) + 1;
  const StringRef rest = source.substr(range->end).split('\n').first;
  const bool startsLine = isBlank(source.slice(lineStart, range->begin));
  const StringRef lastLine = code.str().substr(code.str().rfind('\n') + 1);

  const Stmt *parent =
      unit.parent(unit.isStatement(statement) ? unit.statementOf(statement) : statement);
  const bool inBlock = isa_and_nonnull<CompoundStmt>(parent);
  const bool isOneSimpleStatement = !code.str().contains('\n') && code.str().count(';') == 1 &&
                                    isa<Expr, ContinueStmt>(statement) &&
                                    !code.str().starts_with("if");
  const bool isBlock = isa<CompoundStmt>(statement) && code.str().starts_with("{");
  if (!inBlock && !isOneSimpleStatement && !isBlock) {
    // The brace goes where the file puts it: after the header, at the header's indentation.
    const StringRef before = source.take_front(range->begin).rtrim();
    if (before.substr(before.rfind('\n') + 1).contains("//") ||
        isa<SwitchCase, LabelStmt>(parent) || before.substr(before.rfind('\n') + 1).contains('#'))
      return replace(*range, unit.style().block({}, code));
    const unsigned headerEnd = before.size();
    Text placed = indent(unit.style().bracesAfterHeader(code),
                         indentationAt(source, unit.offset(parent->getBeginLoc())));
    replace({headerEnd, range->end}, {});
    edits[{headerEnd, range->end}].text = std::move(placed);
    return;
  }
  if (code.empty()) {
    replace(*range, {});
    edits[*range].takesLine = true;
    return;
  }
  const bool needsOwnLine = !startsLine && code.str().starts_with("#");
  const bool endsInComment =
      (lastLine.contains("//") || lastLine.ltrim().starts_with("#")) && !isBlank(rest);
  replace(*range, Text(needsOwnLine ? "\n" : "") + code + (endsInComment ? "\n" : ""));
}

void Edits::surround(const Stmt *statement, const Text &before, const Text &after) {
  const std::optional<Range> range = locateStatement(statement);
  if (!range)
    return;
  if (!isa_and_nonnull<CompoundStmt>(unit.parent(unit.statementOf(statement))))
    return replaceStatement(statement, lines({before, takeStatement(statement), after}));
  const StringRef source = unit.text().str();
  if (!before.empty()) {
    const bool startsLine =
        isBlank(source.slice(source.rfind('\n', range->begin) + 1, range->begin));
    const StringRef own = indentationAt(source, range->begin);
    StringRef margin = marginOf(source, *range);
    const Text code =
        indent(Text(!startsLine && before.str().starts_with("#") ? "\n" : "") + before, margin);
    edits[{range->begin, range->begin}].text +=
        (margin.consume_front(own) ? margin : "") + code + "\n" + own;
  }
  if (!after.empty()) {
    const unsigned end = withTrailingComment(*range).end;
    edits[{end, end}].text += indent("\n" + after, marginOf(source, *range));
  }
}

void Edits::insertBefore(const Stmt *statement, const Text &code) { surround(statement, code, {}); }

void Edits::insertAfter(const Stmt *statement, const Text &code) { surround(statement, {}, code); }

void Edits::insertAbove(const Decl *decl, const Text &code) {
  const StringRef source = unit.text().str();
  // Attributes and macros that expand to nothing may come before the declaration's first token,
  // so start from the end of what precedes it.
  const unsigned first = unit.offset(unit.startOf(*decl));
  unsigned floor = 0;
  for (const Decl *other : unit.declarations())
    if (const unsigned end = unit.extent(other->getSourceRange()).end; end <= first)
      floor = std::max(floor, end);
  for (const ExpandedToken &token : unit.trace().tokensIn({floor, first}))
    if (llvm::is_contained({tok::semi, tok::l_brace, tok::r_brace}, token.kind))
      floor = token.expansion + 1;
  for (const Directive &directive : unit.macros().main().directivesIn({floor, first}))
    floor = directive.range.end;
  unsigned at = floor + (source.substr(floor).size() - source.substr(floor).ltrim().size());
  // A blank line between comments parts the one that leads the declaration from the others.
  const unsigned code0 = unit.macros().firstTokenFrom(floor);
  for (unsigned scan = at; scan < code0;) {
    const StringRef rest = source.slice(scan, code0);
    const size_t length = rest.starts_with("//") ? rest.find('\n') : rest.find("*/") + 2;
    const StringRef next = rest.substr(length).ltrim();
    const bool trails = scan == at && floor > 0 && !source.slice(floor, scan).contains('\n');
    scan = code0 - next.size();
    if (trails || rest.slice(length, rest.size() - next.size()).count('\n') > 1)
      at = scan;
  }
  insert(at, code + "\n\n");
}

Text Edits::apply(Range range) {
  Text result;
  unsigned done = range.begin;
  const bool whole = range.size() == unit.text().size();
  // Insertions at the very ends belong to whatever surrounds the range.
  auto edit = whole ? edits.begin() : edits.upper_bound({range.begin, range.begin});
  while (edit != edits.end() && (whole || edit->first.begin < range.end)) {
    const auto &[where, entry] = *edit;
    if (!range.contains(where)) {
      ++edit;
      continue;
    }
    const MacroCall *call = callAround(where);
    if (call && (call->pastes || where.begin < done ||
                 (where.size() > 0 && unit.trace().timesExpanded(where) != entry.times)))
      blocked.insert(call->range.begin);
    else if (where.begin < done)
      failed = Refusal{unit.text().origin(where.begin), "two edits of this text conflict"};
    result.append(unit.text(), {done, std::max(done, where.begin)}) += entry.text;
    done = std::max(done, where.end);
    if (entry.takesLine) {
      const StringRef rest = unit.text().str().slice(done, range.end);
      done += rest.size() - rest.ltrim(" \t").size();
      const StringRef before = result.str().rtrim(" \t");
      const bool partsBlankLines =
          before.ends_with("\n\n") && rest.ltrim(" \t").starts_with("\n\n");
      if (rest.ltrim(" \t").starts_with("\n"))
        result.truncate(before.size() - before.ends_with("\n") - partsBlankLines);
    }
    edit = edits.erase(edit);
  }
  return std::move(result.append(unit.text(), {done, range.end}));
}

Text Edits::take(Range range) {
  requireWhole(range);
  if (const MacroCall *call = callAround(range); call && unit.trace().timesExpanded(range) > 1)
    blocked.insert(call->range.begin);
  return dedent(apply(range), marginOf(unit.text().str(), range));
}

Expression Edits::take(const Expr *expr) {
  const std::optional<Range> range = locate(expr->getSourceRange());
  if (!range)
    return {};
  const auto whole = edits.find(*range);
  const Precedence precedence =
      whole == edits.end() ? precedenceInAnyBuild(unit, expr) : whole->second.precedence;
  return {trim(take(*range)), precedence};
}

Text Edits::takeStatement(const Stmt *statement) {
  const std::optional<Range> range = locateStatement(statement);
  if (!range)
    return {};
  // A statement that was given braces also took the blanks around it.
  auto edit = edits.lower_bound({range->begin, 0});
  if (edit != edits.begin() && std::prev(edit)->first.contains(*range))
    --edit;
  if (edit != edits.end() && edit->first != *range && edit->first.contains(*range)) {
    const Stmt *parent = unit.parent(unit.statementOf(statement));
    const Text text = dedent(edit->second.text,
                             indentationAt(unit.text().str(), unit.offset(parent->getBeginLoc())));
    edits.erase(edit);
    return trim(text);
  }
  return take(*range);
}

Text Edits::takeBody(const Stmt *statement) {
  const auto *block = dyn_cast<CompoundStmt>(statement);
  const std::optional<Range> range = locateStatement(statement);
  if (!range)
    return {};
  if (isa<NullStmt>(statement))
    return {};
  if (!block || block->getLBracLoc().isMacroID() || block->getRBracLoc().isMacroID() ||
      edits.contains(*range))
    return takeStatement(statement);
  requireWhole(*range);
  const Text inner = apply(*range);
  const Text body = inner.slice({1, inner.size() - 1});
  // The shallowest statement gives the depth: the first line may be a directive or a comment.
  const StringRef source = unit.text().str();
  const Stmt *first = block->body_empty() ? block : block->body_front();
  if (const auto *attributed = dyn_cast<AttributedStmt>(first))
    first = attributed->getSubStmt();
  return trim(dedent(body, indentationAt(source, unit.offset(first->getBeginLoc()))));
}

Text Edits::cutStatement(const Stmt *statement) {
  const std::optional<Range> own = locateStatement(statement);
  if (!own)
    return {};
  const Range range = withTrailingComment(*own);
  Text code = take(range).duplicate();
  edits[range].takesLine = true;
  return code;
}

Text Edits::copy(Range range) {
  requireWhole(range);
  return dedent(unit.text().slice(range).duplicate(), marginOf(unit.text().str(), range));
}

Expression Edits::copy(const Expr *expr) {
  const std::optional<Range> range = locate(expr->getSourceRange());
  return range ? Expression{copy(*range), precedenceInAnyBuild(unit, expr)} : Expression{};
}

Text Edits::copyStatement(const Stmt *statement) {
  const std::optional<Range> range = locateStatement(statement);
  return range ? copy(*range) : Text();
}

Text Edits::commentsIn(Range range) const {
  std::vector<Text> comments;
  for (const Range comment : findComments(unit.text().str(), range, unit.ast().getLangOpts()))
    comments.push_back(
        dedent(unit.text().slice(comment), indentationAt(unit.text().str(), comment.begin)));
  return lines(comments);
}

bool Edits::isFree(StringRef name) {
  if (names.empty()) {
    const Range range = unit.extent(function.getSourceRange());
    for (const Word &word : unit.macros().main().wordsIn(range))
      names.insert(word.text);
    forEachVariable(function.getBody(), [&](const VarDecl *v) { names.insert(v->getName()); });
  }
  if (names.contains(name) || reserved.contains(name) || own.contains(name) ||
      (outline && outline->definesFunction(name)) || unit.macros().isMentionedByAMacro(name))
    return false;
  IdentifierInfo &identifier = unit.ast().Idents.get(name);
  return !identifier.hadMacroDefinition() && identifier.getTokenID() == tok::identifier &&
         !unit.isDeclared(name);
}

std::string Edits::freshName(StringRef wanted) {
  std::string name = wanted.str();
  for (unsigned &suffix = lastSuffix.try_emplace(wanted, 2).first->second; !isFree(name); ++suffix)
    name = wanted.str() + (isDigit(wanted.back()) ? "_" : "") + std::to_string(suffix);
  claim(name);
  return name;
}

std::string Edits::freshGlobalName(StringRef wanted) {
  for (const Word &word : unit.macros().main().words)
    if (word.text.starts_with(wanted))
      reserve(word.text);
  return freshName(wanted);
}

void Edits::reserveNamesOf(const FunctionDecl &other) {
  for (const ParmVarDecl *parameter : other.parameters())
    reserve(identifierOf(parameter));
  forEachVariable(other.getBody(), [&](const VarDecl *variable) { reserve(variable->getName()); });
}

} // namespace unspill
