#include "source/builds/Chunks.h"

#include <clang/Lex/Lexer.h>

using namespace clang;

namespace unspill {
namespace {

/// What is open at one point of a declaration.
struct Nesting {
  int braces = 0;
  int parentheses = 0;
  bool isFunction = false;
  bool isEnumeration = false;
  bool isInitializer = false;
};

bool isSpecifier(StringRef word) {
  return llvm::is_contained({"__attribute__", "const", "restrict", "volatile", "void", "sizeof"},
                            word);
}

} // namespace

Chunks::Chunks(StringRef text, const LangOptions &language) {
  Lexer lexer(SourceLocation(), language, text.begin(), text.begin(), text.end());
  Nesting open;
  // Each arm of a conditional starts from the same point.
  std::vector<Nesting> atConditionals;
  bool isInChunk = false;
  Token previous;
  previous.startToken();
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof);) {
    if (token.is(tok::hash) && token.isAtStartOfLine()) {
      lexer.LexFromRawLexer(token);
      const StringRef keyword = token.is(tok::raw_identifier) ? token.getRawIdentifier() : "";
      if (keyword.starts_with("if"))
        atConditionals.push_back(open);
      else if (keyword.starts_with("el") && !atConditionals.empty())
        open = atConditionals.back();
      else if (keyword == "endif" && !atConditionals.empty())
        atConditionals.pop_back();
      while (token.isNot(tok::eof) && !token.isAtStartOfLine())
        lexer.LexFromRawLexer(token);
      continue;
    }

    const unsigned end = lexer.getCurrentBufferOffset();
    if (!std::exchange(isInChunk, true)) {
      // An arm that ends a function anew belongs to the same chunk.
      if (open.braces == 0 || all.empty())
        all.push_back({{end - token.getLength(), end}});
      previous.startToken();
    }
    Chunk &chunk = all.back();
    chunk.range.end = end;
    if (previous.is(tok::raw_identifier) && !isSpecifier(previous.getRawIdentifier())) {
      const bool isEnumerator = open.isEnumeration && open.braces == 1;
      const bool isOutermost = open.braces == 0 && !open.isInitializer;
      const bool isDeclarator =
          open.parentheses == 0 &&
          (token.isOneOf(tok::l_paren, tok::l_square, tok::equal, tok::semi, tok::comma,
                         tok::l_brace, tok::r_brace) ||
           (token.is(tok::raw_identifier) && token.getRawIdentifier() == "__attribute__"));
      if ((isEnumerator || isOutermost) && isDeclarator)
        declaring[previous.getRawIdentifier()].push_back(all.size() - 1);
      chunk.mayDeclareAnything |= chunk.words.size() == 1 && token.is(tok::l_paren);
    }
    if (token.is(tok::raw_identifier)) {
      chunk.words.push_back(token.getRawIdentifier().str());
      open.isEnumeration |= !open.isFunction && token.getRawIdentifier() == "enum";
    }

    // What a namespace or a linkage specification holds is at file scope too.
    const bool isTransparent =
        language.CPlusPlus && open.braces == 0 &&
        (token.is(tok::r_brace) ||
         (token.is(tok::l_brace) &&
          (previous.is(tok::string_literal) || llvm::is_contained(chunk.words, "namespace"))));
    if (isTransparent) {
      open = {};
      isInChunk = false;
      lexer.LexFromRawLexer(token);
      continue;
    }
    if (open.braces == 0 && open.parentheses == 0) {
      open.isInitializer = token.is(tok::equal) || (open.isInitializer && token.isNot(tok::comma));
      open.isFunction = token.is(tok::l_brace) && !open.isInitializer &&
                        (previous.is(tok::r_paren) ||
                         (previous.is(tok::raw_identifier) &&
                          llvm::is_contained({"const", "noexcept"}, previous.getRawIdentifier())));
    }
    open.braces = std::max(0, open.braces + token.is(tok::l_brace) - token.is(tok::r_brace));
    open.parentheses = std::max(0, open.parentheses + token.isOneOf(tok::l_paren, tok::l_square) -
                                       token.isOneOf(tok::r_paren, tok::r_square));
    if (open.braces == 0 && (token.is(tok::semi) || (open.isFunction && token.is(tok::r_brace)))) {
      open = {};
      isInChunk = false;
    }
    previous = token;
    lexer.LexFromRawLexer(token);
  }
  for (Chunk &chunk : all) {
    llvm::sort(chunk.words);
    chunk.words.erase(llvm::unique(chunk.words), chunk.words.end());
  }
}

unsigned Chunks::indexAt(unsigned offset) const {
  return llvm::partition_point(all, [&](const Chunk &chunk) { return chunk.range.end <= offset; }) -
         all.begin();
}

} // namespace unspill
