#include "source/edit/ExpandMacros.h"

#include "source/builds/Macros.h"

#include <clang/Lex/MacroInfo.h>

using namespace clang;

namespace unspill {
namespace {

StringRef spellingOf(const Unit &unit, SourceLocation location) {
  const SourceLocation spelled = unit.sources().getSpellingLoc(location);
  return {unit.sources().getCharacterData(spelled),
          Lexer::MeasureTokenLength(spelled, unit.sources(), unit.ast().getLangOpts())};
}

/// The arguments of a call as they are written. The last of a variadic macro holds the rest.
std::vector<StringRef> argumentsOf(const Unit &unit, const MacroCall &call) {
  const StringRef text = unit.text().str();
  Lexer lexer(SourceLocation(), unit.ast().getLangOpts(), text.begin(),
              text.begin() + call.range.begin, text.end());
  std::vector<StringRef> arguments;
  Token token;
  lexer.LexFromRawLexer(token);
  Range argument;
  for (int depth = 0; lexer.getCurrentBufferOffset() < call.range.end;) {
    lexer.LexFromRawLexer(token);
    const unsigned end = lexer.getCurrentBufferOffset();
    if (token.is(tok::l_paren) && depth++ == 0)
      continue;
    const bool closes = token.is(tok::r_paren) && --depth == 0;
    if (closes ||
        (token.is(tok::comma) && depth == 1 && arguments.size() + 1 < call.macro->getNumParams())) {
      arguments.push_back(text.slice(argument.begin, argument.end));
      argument = {};
    } else {
      argument = {argument.end ? argument.begin : end - token.getLength(), end};
    }
  }
  arguments.resize(call.macro->getNumParams());
  return arguments;
}

std::string expandOneLevel(const Unit &unit, const MacroCall &call) {
  const std::vector<StringRef> arguments =
      call.macro->isFunctionLike() ? argumentsOf(unit, call) : std::vector<StringRef>();
  const auto columnOf = [&](const Token &token) {
    return unit.sources().getSpellingColumnNumber(token.getLocation());
  };
  const auto lineOf = [&](const Token &token) {
    return unit.sources().getSpellingLineNumber(token.getLocation());
  };
  const ArrayRef<Token> body = call.macro->tokens();
  unsigned margin = ~0U;
  for (size_t i = 0; i < body.size(); ++i)
    if (i == 0 || lineOf(body[i]) != lineOf(body[i - 1]))
      margin = std::min(margin, columnOf(body[i]));

  std::string result;
  for (size_t i = 0; i < body.size(); ++i) {
    if (body[i].isOneOf(tok::hashhash, tok::hash))
      continue;
    const int parameter =
        body[i].getIdentifierInfo() ? call.macro->getParameterNum(body[i].getIdentifierInfo()) : -1;
    std::string word =
        parameter < 0 ? unit.preprocessor().getSpelling(body[i]) : arguments[parameter].str();
    if (i > 0 && body[i - 1].is(tok::hash))
      word = '"' + Lexer::Stringify(word) + '"';
    if (i > 0 && body[i - 1].isNot(tok::hashhash) && !word.empty() && !result.empty()) {
      if (lineOf(body[i]) != lineOf(body[i - 1]))
        result += "\n" + std::string(columnOf(body[i]) - margin, ' ');
      else if (body[i].hasLeadingSpace() ||
               (result.back() == word.front() && StringRef("+-&|<>").contains(word.front())))
        result += ' ';
    }
    result += word;
  }
  return result;
}

std::string expandFully(const Unit &unit, const MacroCall &call) {
  std::string result;
  for (const ExpandedToken &token : unit.trace().tokensIn(call.range))
    result += (result.empty() ? "" : " ") + spellingOf(unit, token.location).str();
  return result;
}

} // namespace

Outcome expandMacros(Edits &edits, const std::set<unsigned> &offsets, Depth depth) {
  const Unit &unit = edits.unit;

  unsigned done = 0;
  for (const unsigned offset : offsets) {
    const auto around = unit.trace().callsAround({offset, offset + 1});
    if (offset < done || around.empty())
      continue;
    const MacroCall &outer = *around.front();
    const MacroCall &call = depth == Depth::Full || outer.pastes ? outer : *around.back();
    const Origin origin = unit.text().origin(call.range.begin);
    for (const IdentifierInfo *macro : depth == Depth::Full ? ArrayRef(call.reaches) : call.name)
      if (unit.macros().kindOf(macro->getName()) >= Macros::Kind::Number ||
          isPositional(macro->getName()))
        return Refusal{origin,
                       "'" + macro->getName().str() +
                           "' would have to be expanded, and build options can change it",
                       "give the macro one definition, outside any #if"};
    if (unit.ast().getLangOpts().CPlusPlus &&
        unit.sources().isInSystemHeader(call.macro->getDefinitionLoc()))
      return Refusal{origin, "'" + call.name->getName().str() +
                                 "' would have to be expanded, and it is the compiler's"};
    if (!unit.macros().main().directivesIn(call.range).empty())
      return Refusal{origin, "the arguments of this macro call hold a directive"};
    const std::string text =
        depth == Depth::Full ? expandFully(unit, call) : expandOneLevel(unit, call);
    edits.replaceArgumentAlike(call.range, Text::standingFor(text, origin));
    done = call.range.end;
  }
  return std::nullopt;
}

} // namespace unspill
