// A program as a driver gets it, parsed, with the way back to the files that it was made from.
#pragma once

#include "language/Language.h"
#include "launch/Protocol.h"

namespace unspill::device {

/// A byte of the source, or of a header.
struct Spot {
  /// The header's real path; empty for the source itself.
  std::string header;
  unsigned offset = 0;
};

class ParsedCode {
public:
  /// `code` is from an Assembler.
  explicit ParsedCode(Code code);

  const Unit &unit() const { return *parsed; }
  const clang::FunctionDecl *kernel(const std::string &name) const;
  /// The definitions of the kernels, those in headers too.
  const std::vector<const clang::FunctionDecl *> &kernels() const { return defined; }

  /// Where the token, or the outermost macro call that yields it, starts.
  Spot spotOf(clang::SourceLocation location) const;
  /// The file that holds the token, whatever #line says, and the token's distance from a fixed
  /// place in it. The path is as `shortPath` has it, or <text> for what the host makes up.
  std::pair<std::string, unsigned> placeOf(clang::SourceLocation location) const;

private:
  Code code;
  std::shared_ptr<const Unit> parsed;
  std::vector<const clang::FunctionDecl *> defined;
};

/// The function and the definitions of all that it calls, directly or not.
std::vector<const clang::FunctionDecl *> functionsRunBy(const clang::FunctionDecl *function);

} // namespace unspill::device
