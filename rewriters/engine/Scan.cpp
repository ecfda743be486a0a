#include "engine/Scan.h"

#include "source/parse/Directives.h"

#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Path.h>

using namespace clang;

namespace unspill {
namespace {

LangOptions language() {
  LangOptions options;
  options.C99 = options.LineComment = options.RawStringLiterals = true;
  return options;
}

/// Whether `test` accepts some token and the one after it.
bool hasPair(const std::string &text, llvm::function_ref<bool(const Token &, const Token &)> test) {
  const LangOptions options = language();
  Lexer lexer(SourceLocation(), options, text.data(), text.data(), text.data() + text.size());
  Token first;
  Token second;
  for (lexer.LexFromRawLexer(first); first.isNot(tok::eof); first = second) {
    lexer.LexFromRawLexer(second);
    if (test(first, second))
      return true;
  }
  return false;
}

bool isWord(const Token &token, std::initializer_list<StringRef> words) {
  return token.is(tok::raw_identifier) && llvm::is_contained(words, token.getRawIdentifier());
}

std::vector<std::string> fileNamesIn(StringRef line) {
  if (const size_t open = line.find_first_of("\"<"); open != StringRef::npos)
    return {line.slice(open + 1, line.find_first_of("\">", open + 1)).str()};
  SmallVector<StringRef> words;
  llvm::SplitString(line, words, " \t(),");
  for (const StringRef word : llvm::reverse(words))
    if (llvm::sys::path::has_extension(word))
      return {word.str(), llvm::sys::path::filename(word).str()};
  return {};
}

} // namespace

std::vector<IncludeLine> includeLinesOf(const std::string &text) {
  std::vector<IncludeLine> lines;
  if (!StringRef(text).contains("include"))
    return lines;
  const Directives directives(text, language(), /*keepWords=*/false);
  const auto namesIn = [&](const Directive &directive) {
    return fileNamesIn(StringRef(text).slice(directive.range.begin, directive.range.end));
  };
  for (const Directive &directive : directives.all) {
    if (directive.kind != Directive::Include)
      continue;
    IncludeLine &line = lines.emplace_back(directive.range, namesIn(directive));
    if (line.names.empty())
      for (const unsigned definition : directives.definitions.lookup(directive.name))
        llvm::append_range(line.names, namesIn(directives.all[definition]));
  }
  return lines;
}

std::vector<std::string> defineLinesOf(const std::string &text) {
  std::vector<std::string> lines;
  for (const Directive &directive : Directives(text, language(), /*keepWords=*/false).all)
    if (directive.kind == Directive::Define)
      std::erase(lines.emplace_back(text, directive.range.begin, directive.range.size()), '\r');
  return lines;
}

bool mayDefineFunction(const std::string &text) {
  return hasPair(text, [](const Token &first, const Token &second) {
    return first.is(tok::r_paren) && second.is(tok::l_brace);
  });
}

bool hasCudaCode(const std::string &text) {
  const auto isQualifier = [](const Token &token) {
    return isWord(token, {"__global__", "__device__"});
  };
  // A header for several languages may only define or test the word.
  return (StringRef(text).contains("__global__") || StringRef(text).contains("__device__")) &&
         hasPair(text, [&](const Token &first, const Token &second) {
           return isQualifier(first) && second.is(tok::raw_identifier);
         });
}

bool usesCudaMacro(const std::string &text, const std::string &definitions) {
  llvm::StringSet<> macros;
  const Directives directives(definitions, language(), /*keepWords=*/false);
  for (const Directive &directive : directives.all)
    if (const StringRef line =
            StringRef(definitions).slice(directive.range.begin, directive.range.end);
        line.contains("__global__") || line.contains("__device__"))
      macros.insert(directive.name);
  return !macros.empty() && hasPair(text, [&](const Token &first, const Token &) {
    return first.is(tok::raw_identifier) && macros.contains(first.getRawIdentifier());
  });
}

SourceLanguage dialectOf(std::string_view path, const std::string &text) {
  bool usesHip = false, usesCuda = false;
  for (const IncludeLine &line : includeLinesOf(text))
    for (const StringRef name : line.names) {
      usesHip |= name.starts_with("hip");
      usesCuda |= name.starts_with("cuda");
    }
  return path.ends_with(".hip") || (usesHip && !usesCuda) ? SourceLanguage::Hip
                                                          : SourceLanguage::Cuda;
}

bool declaresKernel(const std::string &text) {
  // Metal spells its kernels the same way.
  const auto starts = [](const Token &first, const Token &second) {
    return isWord(first, {"kernel", "__kernel"}) && isWord(second, {"void", "__attribute__"});
  };
  return (StringRef(text).contains("__global__") && hasCudaCode(text)) ||
         (!StringRef(text).contains("[[") && hasPair(text, starts));
}

} // namespace unspill
