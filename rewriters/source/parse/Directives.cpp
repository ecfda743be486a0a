#include "source/parse/Directives.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSwitch.h>

using namespace clang;

namespace unspill {
namespace {

Directive parseDirective(ArrayRef<Token> tokens, Range range) {
  Directive directive{.range = range};
  if (tokens.empty() || tokens[0].isNot(tok::raw_identifier))
    return directive;
  directive.kind = llvm::StringSwitch<Directive::Kind>(tokens[0].getRawIdentifier())
                       .Cases({"if", "ifdef", "ifndef"}, Directive::If)
                       .Cases({"else", "elif", "elifdef", "elifndef"}, Directive::Else)
                       .Case("endif", Directive::EndIf)
                       .Case("define", Directive::Define)
                       .Case("undef", Directive::Undef)
                       .Case("include", Directive::Include)
                       .Default(Directive::Other);
  std::vector<StringRef> parameters;
  bool inParameters =
      tokens.size() > 2 && tokens[2].is(tok::l_paren) && !tokens[2].hasLeadingSpace();
  for (const Token &token : tokens.drop_front()) {
    inParameters &= token.isNot(tok::r_paren);
    directive.pastes |= token.is(tok::hashhash);
    if (token.isNot(tok::raw_identifier) || token.getRawIdentifier() == "defined")
      continue;
    const StringRef word = token.getRawIdentifier();
    if (directive.name.empty())
      directive.name = word;
    else if (inParameters)
      parameters.push_back(word);
    else if (directive.kind == Directive::Define && !llvm::is_contained(parameters, word))
      directive.mentions.push_back(word.str());
  }
  return directive;
}

} // namespace

Directives::Directives(StringRef text, const LangOptions &language, bool keepWords) {
  Lexer lexer(SourceLocation(), language, text.begin(), text.begin(), text.end());
  Token token;
  unsigned offset = 0;
  const auto advance = [&] {
    lexer.LexFromRawLexer(token);
    offset = lexer.getCurrentBufferOffset() - token.getLength();
    if (keepWords && token.is(tok::raw_identifier))
      words.push_back({offset, token.getRawIdentifier()});
  };
  std::vector<size_t> open;
  Range code{static_cast<unsigned>(text.size()), 0};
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
    const Directive &directive = all.emplace_back(parseDirective(tokens, range));
    if ((directive.kind == Directive::Else || directive.kind == Directive::EndIf) &&
        !open.empty()) {
      branches[open.back()].end = range.begin;
      open.pop_back();
    }
    if (directive.kind == Directive::If || directive.kind == Directive::Else) {
      open.push_back(branches.size());
      branches.push_back({range.end, static_cast<unsigned>(text.size())});
    }
    if (directive.kind == Directive::Define || directive.kind == Directive::Undef) {
      definitions[directive.name].push_back(all.size() - 1);
      mentioned.insert(directive.name);
      mentioned.insert_range(directive.mentions);
    }
  }
  // `#ifndef N / #define N 20 / #endif` has the same shape, but gives its macro a value.
  const bool hasGuard = all.size() >= 3 && all[0].kind == Directive::If &&
                        all[1].kind == Directive::Define && all[0].name == all[1].name &&
                        (all.size() > 3 || code.end > 0) &&
                        branches[0].end == all.back().range.begin &&
                        branches[0].begin <= code.begin && code.end <= branches[0].end;
  if (hasGuard) {
    // The guard's own macro stays conditional.
    branches[0].end = all[1].range.end;
  }
}

const Range *Directives::branchAround(unsigned offset) const {
  for (const Range &branch : llvm::reverse(branches))
    if (branch.contains(offset))
      return &branch;
  return nullptr;
}

} // namespace unspill
