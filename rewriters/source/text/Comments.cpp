#include "source/text/Comments.h"

#include <clang/Lex/Lexer.h>

using namespace clang;

namespace unspill {

std::vector<Range> findComments(StringRef text, Range range, const LangOptions &language) {
  std::vector<Range> comments;
  if (!text.slice(range.begin, range.end).contains('/'))
    return comments;
  Lexer lexer(SourceLocation(), language, text.begin(), text.begin() + range.begin, text.end());
  lexer.SetCommentRetentionState(true);
  Token token;
  for (lexer.LexFromRawLexer(token);
       token.isNot(tok::eof) && lexer.getCurrentBufferOffset() <= range.end;
       lexer.LexFromRawLexer(token))
    if (const unsigned end = lexer.getCurrentBufferOffset(); token.is(tok::comment))
      comments.push_back({end - token.getLength(), end});
  return comments;
}

std::vector<Range> findWords(llvm::StringRef text, const clang::LangOptions &language) {
  const std::string bytes = text.str();
  clang::Lexer lexer(clang::SourceLocation(), language, bytes.data(), bytes.data(),
                     bytes.data() + bytes.size());
  std::vector<Range> words;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token))
    if (token.is(clang::tok::raw_identifier))
      words.push_back(
          {lexer.getCurrentBufferOffset() - token.getLength(), lexer.getCurrentBufferOffset()});
  return words;
}

Text withoutComments(const Text &code, const LangOptions &language) {
  const StringRef bytes = code.str();
  Text bare;
  unsigned done = 0;
  for (const Range comment : findComments(bytes, {0, code.size()}, language)) {
    if (bytes.slice(comment.begin, comment.end).contains("LINT"))
      continue;
    const StringRef before = bytes.slice(done, comment.begin);
    const StringRef after = bytes.substr(comment.end).ltrim(" \t");
    const bool endsLine = after.empty() || after.front() == '\n';
    bare.append(code, {done, done + static_cast<unsigned>(
                                        (endsLine ? before.rtrim(" \t") : before).size())});
    if (!endsLine && !bare.empty() && !isWhitespace(bare.str().back()))
      bare += " ";
    done = bytes.size() - after.size();
  }
  bare.append(code, {done, code.size()});

  Text result;
  done = 0;
  for (size_t at = bare.str().find("\n\n"); at != StringRef::npos;
       at = bare.str().find("\n\n", done)) {
    const bool continued = at > 0 && bare.str()[at - 1] == '\\';
    result.append(bare, {done, static_cast<unsigned>(at) + continued});
    done = at + 1;
  }
  return trim(result.append(bare, {done, bare.size()}));
}

} // namespace unspill
