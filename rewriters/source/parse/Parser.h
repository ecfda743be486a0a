// Parses the program's text as a driver would, and again after every step.
#pragma once

#include "source/parse/Unit.h"
#include "unspill/Program.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

namespace unspill {

class Files;

class Parser {
public:
  explicit Parser(const Program &program);
  ~Parser();

  /// Parses `text` under the program's build number `build`. If `focus` names a function, the
  /// bodies of functions that it cannot reach may be left out.
  std::shared_ptr<const Unit> parse(Text text, size_t build, llvm::StringRef focus = {});

private:
  struct Build;

  /// Settles the build's dialect on the original text, the first time.
  Build &prepare(size_t build);
  std::shared_ptr<const Unit> run(const Build &build, Text text,
                                  llvm::ArrayRef<Range> bodiesToSkip = {});
  void checkTerminators(Parse &parse) const;

  const Program &program;
  llvm::IntrusiveRefCntPtr<Files> files;
  std::string path;
  std::vector<std::unique_ptr<Build>> builds;
};

/// Parses the program as it is. The unit does not refer to `program`.
std::shared_ptr<const Unit> parseProgram(const Program &program, size_t build = 0);

} // namespace unspill
