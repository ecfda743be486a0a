// Parses the program's text as a compiler would, and again after every step.
#pragma once

#include "source/parse/Frontend.h"

namespace unspill {

/// One way to read the text.
struct Build {
  BuildOptions options;
  /// Outcomes that are imposed on the #if and #elif lines that have these texts.
  std::map<std::string, bool> forced;
  /// Which instantiation of each template is rewritten.
  unsigned instance = 0;
  auto operator<=>(const Build &) const = default;
};

class Parser {
public:
  Parser(const Program &program, const Frontend &frontend, BuildSearch search);
  ~Parser();

  /// The first text that is parsed under a build settles that build's dialect.
  std::shared_ptr<const Unit> parse(Text text, const Build &build);
  /// The same, with private members closed. Otherwise they are open, so that a step can inline a
  /// method and a later one can take its class apart.
  std::shared_ptr<const Unit> parseStrictly(Text text, const Build &build);
  /// Starts on a text from which the functions named in `calledElsewhere` have lost callers.
  /// Forgets every parse, and the dialects of all builds but `kept`.
  void restart(llvm::StringSet<> calledElsewhere, const Build *kept);

private:
  struct Reader;
  std::shared_ptr<const Unit> run(const Setup &setup, const Build &build, Text text);
  void checkTerminators(Parse &parse) const;

  const Program &program;
  const Frontend &frontend;
  std::shared_ptr<const Context> context;
  llvm::IntrusiveRefCntPtr<Files> files;
  std::string path;
  std::vector<std::string> directories;
  std::map<Build, std::unique_ptr<Reader>> readers;
};

} // namespace unspill
