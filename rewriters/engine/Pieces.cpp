#include "unspill/Programs.h"

#include "engine/Scan.h"

#include <clang/Lex/Lexer.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace unspill {
namespace {

bool isCppFile(StringRef path) {
  return llvm::is_contained({".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"},
                            llvm::sys::path::extension(path));
}

std::vector<Piece> rawStringsOf(const std::string &path, const std::string &bytes) {
  LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  Lexer lexer(SourceLocation(), language, bytes.data(), bytes.data(), bytes.data() + bytes.size());
  std::vector<Piece> pieces;
  unsigned line = 1;
  size_t counted = 0;
  bool inDirective = false;
  Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(tok::eof); lexer.LexFromRawLexer(token)) {
    if (token.isAtStartOfLine())
      inDirective = token.is(tok::hash);
    StringRef literal;
    if (token.isOneOf(tok::string_literal, tok::utf8_string_literal))
      literal = {token.getLiteralData(), token.getLength()};
    if (!literal.consume_front("R\"") && !literal.consume_front("u8R\"")) {
      if (pieces.empty() && !inDirective && isKernelFile(path))
        break;
      continue;
    }
    const auto [delimiter, rest] = literal.split('(');
    const std::string terminator = ")" + delimiter.str() + '"';
    const size_t offset = rest.data() - bytes.data();
    line += StringRef(bytes).slice(std::exchange(counted, offset), offset).count('\n');
    pieces.push_back({.path = path,
                      .text = rest.take_front(rest.find(terminator)).str(),
                      .offset = offset,
                      .line = line,
                      .column = unsigned(offset - bytes.rfind('\n', offset - 1)),
                      .terminator = terminator});
  }
  return pieces;
}

} // namespace

bool isKernelFile(std::string_view path) {
  return isCudaFile(path) ||
         llvm::is_contained({".cl", ".clh", ".opencl"}, llvm::sys::path::extension(path));
}

bool isCudaFile(std::string_view path) {
  return llvm::is_contained({".cu", ".cuh", ".hip"}, llvm::sys::path::extension(path));
}

bool mayHoldKernels(std::string_view path) {
  return isCppFile(path) || llvm::is_contained({".h", ".inc"}, llvm::sys::path::extension(path));
}

std::vector<Piece> piecesOf(const std::string &path, std::string_view bytes) {
  if (isCppFile(path) && hasCudaCode(std::string(bytes)))
    return {{path, std::string(bytes)}};
  std::vector<Piece> pieces;
  if (StringRef(bytes).contains("R\""))
    pieces = rawStringsOf(path, std::string(bytes));
  if (pieces.empty() && !isCppFile(path))
    pieces.push_back({path, std::string(bytes)});
  return pieces;
}

const std::string &pathOf(const Program &program) {
  const auto pieces = llvm::reverse(program.pieces);
  const auto editable = llvm::find_if(pieces, std::mem_fn(&Piece::editable));
  return (editable == pieces.end() ? program.pieces.back() : *editable).path;
}

} // namespace unspill
