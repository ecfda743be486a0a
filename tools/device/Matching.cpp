#include "device/Matching.h"

#include <clang/Lex/Lexer.h>

namespace unspill::device {
namespace {

/// Shorter code could be part of any program by chance.
constexpr std::size_t shortestCode = 16;

struct RawToken {
  llvm::StringRef text;
  std::size_t begin;
  bool startsLine;

  std::size_t end() const { return begin + text.size(); }
};

std::vector<RawToken> lex(const std::string &text) {
  clang::LangOptions language;
  language.LineComment = true;
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::vector<RawToken> tokens;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    const char *begin = lexer.getBufferLocation() - token.getLength();
    tokens.push_back({{begin, token.getLength()},
                      static_cast<std::size_t>(begin - text.data()),
                      token.isAtStartOfLine()});
  }
  return tokens;
}

/// The tokens of a text, each between two line feeds, so that only whole tokens match.
struct Squeezed {
  std::string code = "\n";
  /// Where each token starts in `code`, and what it was in the text.
  std::map<std::size_t, RawToken> tokens;
};

Squeezed squeeze(const std::string &text, std::span<const Include> dropped = {}) {
  Squeezed result;
  for (const RawToken &token : lex(text)) {
    auto covers = [&](const Include &line) {
      return line.begin <= token.begin && token.begin < line.end;
    };
    if (llvm::any_of(dropped, covers))
      continue;
    result.tokens.emplace(result.code.size(), token);
    // A token may hold a continued line.
    llvm::copy_if(token.text, std::back_inserter(result.code), [](char c) { return c != '\r'; });
    result.code += '\n';
  }
  return result;
}

} // namespace

std::vector<Include> includesIn(const std::string &text) {
  std::vector<RawToken> tokens = lex(text);
  std::vector<Include> includes;
  for (std::size_t at = 0; at + 2 < tokens.size(); ++at) {
    if (!tokens[at].startsLine || tokens[at].text != "#" || tokens[at + 1].text != "include")
      continue;
    std::size_t last = at + 2;
    while (last + 1 < tokens.size() && !tokens[last + 1].startsLine)
      ++last;
    llvm::StringRef name = llvm::StringRef(text).slice(tokens[at + 2].begin, tokens[last].end());
    includes.push_back({tokens[at].begin, tokens[last].end(), name.trim("\"<>").str()});
  }
  return includes;
}

void Matcher::add(std::span<const Piece> pieces) {
  for (auto [index, piece] : llvm::enumerate(pieces)) {
    auto addForm = [&](std::span<const Include> dropped) {
      std::string code = squeeze(piece.text, dropped).code;
      Segment segment{piece.path, static_cast<std::uint32_t>(index), !dropped.empty()};
      if (std::size_t size = code.size(); size >= shortestCode)
        known.emplace(size, std::pair(std::move(code), segment));
    };
    addForm({});
    if (std::vector<Include> includes = includesIn(piece.text); !includes.empty())
      addForm(includes);
  }
}

std::vector<Segment> Matcher::match(const std::string &source) const {
  struct Found {
    std::size_t end;
    Segment segment;
  };
  Squeezed squeezed = squeeze(source);
  std::map<std::size_t, Found> found;
  for (const auto &[code, segment] : llvm::make_second_range(known))
    for (std::size_t at = 0; (at = squeezed.code.find(code, at)) != std::string::npos; ++at) {
      auto first = squeezed.tokens.find(at + 1);
      if (first == squeezed.tokens.end())
        continue;
      std::size_t end = std::prev(squeezed.tokens.lower_bound(at + code.size()))->second.end();
      found.emplace(first->second.begin, Found{end, segment});
      // What is taken cannot match again.
      std::fill_n(&squeezed.code[at + 1], code.size() - 2, '\0');
    }

  std::vector<Segment> segments;
  std::size_t done = 0;
  auto addText = [&](std::size_t end) {
    if (std::string text = source.substr(done, end - done); !lex(text).empty())
      segments.push_back({.data = text});
  };
  for (const auto &[begin, match] : found) {
    addText(begin);
    segments.push_back(match.segment);
    done = match.end;
  }
  addText(source.size());
  return segments;
}

} // namespace unspill::device
