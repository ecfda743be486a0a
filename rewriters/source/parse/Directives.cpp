#include "source/parse/Directives.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace unspill {
namespace {

StringRef wordOf(const Token &token) {
  return token.is(tok::raw_identifier) ? token.getRawIdentifier() : StringRef();
}

/// Follows a stream of tokens, and says which are within the parentheses of a diagnostic.
class PrintWatcher {
public:
  bool isPrinted(const Token &token) {
    if (depth > 0 || (followsName && token.is(tok::l_paren)))
      depth += token.is(tok::l_paren) - token.is(tok::r_paren);
    if (token.is(tok::semi))
      depth = 0;
    followsName = isDiagnostic(wordOf(token));
    return depth > 0;
  }

private:
  bool followsName = false;
  int depth = 0;
};

Directive::Kind kindOf(ArrayRef<Token> tokens) {
  const auto word = [&](size_t i) { return i < tokens.size() ? wordOf(tokens[i]) : StringRef(); };
  if (word(0) == "pragma")
    return word(1) == "unroll" || word(1) == "nounroll" ? Directive::Hint
           : word(2) == "EXTENSION"                     ? Directive::Extension
                                                        : Directive::Other;
  return llvm::StringSwitch<Directive::Kind>(word(0))
      .Cases({"if", "ifdef", "ifndef"}, Directive::If)
      .Cases({"else", "elif", "elifdef", "elifndef"}, Directive::Else)
      .Case("endif", Directive::EndIf)
      .Case("define", Directive::Define)
      .Case("undef", Directive::Undef)
      .Case("include", Directive::Include)
      .Case("error", Directive::Error)
      .Case("warning", Directive::Warning)
      .Default(Directive::Other);
}

/// Returns whether the token is an integer.
bool noteNumber(const Token &token, Directive &directive) {
  std::int64_t value = 0;
  if (token.isNot(tok::numeric_constant) ||
      StringRef(token.getLiteralData(), token.getLength()).rtrim("uUlL").getAsInteger(0, value))
    return false;
  directive.numbers.push_back(value);
  return true;
}

bool isArithmetic(const Token &token) {
  return token.isOneOf(tok::plus, tok::minus, tok::star, tok::slash, tok::percent, tok::lessless,
                       tok::greatergreater, tok::amp, tok::pipe, tok::caret, tok::tilde);
}

void readTest(ArrayRef<Token> tokens, Directive &directive) {
  bool asksDefinition = wordOf(tokens.front()).ends_with("def");
  for (const Token &token : tokens.drop_front()) {
    noteNumber(token, directive);
    directive.computes |= isArithmetic(token);
    if (wordOf(token) == "defined") {
      asksDefinition = true;
    } else if (!wordOf(token).empty()) {
      (std::exchange(asksDefinition, false) ? directive.testsDefinition : directive.testsValue) =
          true;
      directive.mentions.push_back(wordOf(token).str());
    }
  }
  const auto operand = [](auto side) {
    const auto found = llvm::find_if(
        side, [](const Token &token) { return !token.isOneOf(tok::l_paren, tok::r_paren); });
    return found != side.end() && found->is(tok::raw_identifier);
  };
  for (const auto [index, token] : llvm::enumerate(tokens))
    directive.comparesNames |= token.isOneOf(tok::equalequal, tok::exclaimequal) &&
                               operand(llvm::reverse(tokens.take_front(index))) &&
                               operand(tokens.drop_front(index + 1));
  if (!directive.mentions.empty())
    directive.name = directive.mentions.front();
}

void readDefinition(ArrayRef<Token> body, Directive &directive) {
  std::vector<StringRef> parameters;
  bool inParameters = !body.empty() && body[0].is(tok::l_paren) && !body[0].hasLeadingSpace();
  directive.isEmpty = body.empty();
  directive.isNumber = !body.empty() && !inParameters;
  PrintWatcher watcher;
  int depth = 0;
  for (const Token &token : body) {
    depth += token.is(tok::l_paren) - token.is(tok::r_paren);
    directive.isNumber &= depth > 0 || !isArithmetic(token) || &token == body.begin();
    inParameters &= token.isNot(tok::r_paren);
    directive.computes |= isArithmetic(token);
    directive.isNumber &= noteNumber(token, directive) || isArithmetic(token) ||
                          token.isOneOf(tok::l_paren, tok::r_paren);
    const StringRef word = wordOf(token);
    if ((watcher.isPrinted(token) && word == "__LINE__") || word.empty())
      continue;
    if (inParameters)
      parameters.push_back(word);
    else if (!llvm::is_contained(parameters, word))
      directive.mentions.push_back(word.str());
  }
  directive.isNumber &= !directive.numbers.empty();
}

Directive parseDirective(ArrayRef<Token> tokens, Range range) {
  Directive directive{kindOf(tokens), range};
  if (directive.kind == Directive::If || directive.kind == Directive::Else)
    readTest(tokens, directive);
  else if (tokens.size() > 1)
    directive.name = wordOf(tokens[1]);
  if (directive.kind == Directive::Define && tokens.size() > 1)
    readDefinition(tokens.drop_front(2), directive);
  return directive;
}

template <class Item, class Offset>
ArrayRef<Item> itemsIn(const std::vector<Item> &items, Range range, Offset offsetOf) {
  const auto from = [&](unsigned offset) {
    return std::to_address(
        llvm::partition_point(items, [&](const Item &item) { return offsetOf(item) < offset; }));
  };
  return {from(range.begin), from(std::max(range.begin, range.end))};
}

} // namespace

Directives::Directives(StringRef text, const LangOptions &language, bool keepWords)
    : namesPosition(text.contains("__LINE__") || text.contains("assert") ||
                    text.contains("__COUNTER__")) {
  Lexer lexer(SourceLocation(), language, text.begin(), text.begin(), text.end());
  Token token;
  PrintWatcher watcher;
  unsigned offset = 0;
  const auto advance = [&] {
    lexer.LexFromRawLexer(token);
    offset = lexer.getCurrentBufferOffset() - token.getLength();
    if (const bool isPrinted = keepWords && watcher.isPrinted(token);
        keepWords && token.is(tok::raw_identifier))
      words.push_back({offset, token.getRawIdentifier(), isPrinted});
  };

  const unsigned end = text.size();
  std::vector<size_t> open;
  Range code{end, 0};
  for (advance(); token.isNot(tok::eof);) {
    if (token.isNot(tok::hash) || !token.isAtStartOfLine()) {
      code = {std::min(code.begin, offset), offset};
      advance();
      continue;
    }
    Range range{offset, offset + 1};
    SmallVector<Token, 16> tokens;
    for (advance(); token.isNot(tok::eof) && !token.isAtStartOfLine(); advance()) {
      tokens.push_back(token);
      range.end = offset + token.getLength();
    }
    const unsigned index = all.size();
    const Directive &directive = all.emplace_back(parseDirective(tokens, range));
    if (directive.kind == Directive::If) {
      open.push_back(conditionals.size());
      conditionals.push_back({{range.begin, end}, {{index, {range.end, end}}}});
    } else if (directive.isConditional() && !open.empty()) {
      Conditional &conditional = conditionals[open.back()];
      conditional.arms.back().second.end = range.begin;
      if (directive.kind == Directive::Else) {
        conditional.arms.push_back({index, {range.end, end}});
      } else {
        conditional.range.end = range.end;
        open.pop_back();
      }
    } else if (directive.kind == Directive::Define || directive.kind == Directive::Undef) {
      definitions[directive.name].push_back(index);
      mentioned.insert(directive.name);
      mentioned.insert_range(directive.mentions);
    }
  }

  for (Conditional &conditional : conditionals) {
    const auto [index, arm] = conditional.arms.front();
    const ArrayRef<Directive> inside = directivesIn(arm);
    if (conditional.arms.size() > 1 || all[index].mentions.size() != 1 || inside.empty() ||
        inside[0].kind != Directive::Define || inside[0].name != all[index].name)
      continue;
    // `#ifndef N / #define N 20 / #endif` has the same shape, but gives its macro a value.
    const StringRef suffix = StringRef(inside[0].name).rtrim('_').rsplit('_').second;
    // A block of defaults has it too, and a host may well switch that off.
    const bool isNamedSo = llvm::is_contained({"H", "HPP", "CL", "CLH", "INCLUDED"}, suffix);
    const bool spansFile = index == 0 && conditional.range.end == all.back().range.end &&
                           code.end > 0 && arm.contains(code);
    conditional.isIncludeGuard =
        spansFile ||
        (inside[0].isEmpty && isNamedSo && llvm::none_of(all, [&](const Directive &other) {
           return other.kind == Directive::Undef && other.name == inside[0].name;
         }));
  }
}

SmallVector<const Conditional *, 2> Directives::conditionalsAround(unsigned offset) const {
  SmallVector<const Conditional *, 2> around;
  for (const Conditional &conditional : conditionals) {
    if (conditional.range.begin >= offset)
      break;
    // A guard's own macro stays conditional.
    if (conditional.range.contains(offset) &&
        (!conditional.isIncludeGuard || offset <= all[conditional.arms[0].first + 1].range.end))
      around.push_back(&conditional);
  }
  return around;
}

const Range *Directives::branchAround(unsigned offset) const {
  const auto around = conditionalsAround(offset);
  for (const Conditional *conditional : llvm::reverse(around))
    for (const auto &[index, arm] : conditional->arms)
      if (arm.contains(offset))
        return &arm;
  return nullptr;
}

ArrayRef<Directive> Directives::directivesIn(Range range) const {
  return itemsIn(all, range, [](const Directive &directive) { return directive.range.begin; });
}

ArrayRef<Word> Directives::wordsIn(Range range) const {
  return itemsIn(words, range, [](const Word &word) { return word.offset; });
}

const Directive *Directives::findUnmatched(Range range) const {
  SmallVector<const Directive *, 4> open;
  for (const Directive &directive : directivesIn(range)) {
    if (directive.kind == Directive::If)
      open.push_back(&directive);
    else if (directive.isConditional() && open.empty())
      return &directive;
    else if (directive.kind == Directive::EndIf)
      open.pop_back();
  }
  return open.empty() ? nullptr : open.back();
}

} // namespace unspill
