// Parses the program's text, again after every step.
#pragma once

#include "source/Unit.h"
#include "unspill/Program.h"

namespace unspill {

class Parser {
public:
  explicit Parser(const Program &program) : program(program) {}

  /// Parses `text` under the program's build number `build`. If `focus` names a function, the
  /// bodies of functions that it cannot reach may be left out.
  std::shared_ptr<const Unit> parse(Text text, size_t build, llvm::StringRef focus = {});

private:
  const Program &program;
};

} // namespace unspill
