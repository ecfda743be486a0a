// Which function bodies a parse can leave out when a step is about one function.
#pragma once

#include "source/parse/Unit.h"

namespace unspill {

class Outline {
public:
  /// `unit` is a parse that left nothing out.
  explicit Outline(std::shared_ptr<const Unit> unit);

  /// The bodies in `text` that are as the unit has them, and that `focus` did not reach there.
  std::vector<Range> bodiesBeyond(llvm::StringRef focus, llvm::StringRef text) const;

private:
  struct Function {
    llvm::StringRef name;
    /// Empty if the text after the body needs it.
    Range body;
    std::vector<size_t> callees;
  };

  std::shared_ptr<const Unit> unit;
  std::vector<Function> functions;
};

/// Whether `function` reaches a function of the text that has no body.
bool reachesMissingBody(const Unit &unit, const clang::FunctionDecl &function);

} // namespace unspill
