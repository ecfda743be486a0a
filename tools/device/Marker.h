// Edits a program so that a kernel marks the arms that it takes, in a buffer.
//
//   int f(int n) {          #define f(p0) f(p0, unspill_marks)
//     if (n > 4)       =>   int (f)(int n, __global uint *unspill_marks) {
//                             if (unspill_take(unspill_marks, 0, !!(n > 4)))
//
// The macro passes the buffer on in every call, also in those that other macros hold.
#pragma once

#include "device/Arms.h"
#include "device/Build.h"
#include "device/ParsedCode.h"

namespace unspill::device {

class Marker {
public:
  explicit Marker(const ParsedCode &code) : code(code) {}

  /// Whether the fork is written out. One in the body of a macro cannot be edited.
  static bool canMark(const Arm &arm);
  /// Returns the place of the arm's mark in the buffer.
  unsigned mark(const Arm &arm);
  unsigned markCount() const { return 2 * forks.size(); }
  /// Gives the function the buffer as its last parameter.
  void passBufferTo(const clang::FunctionDecl *function);

  /// `build` and `version` are those that the code was assembled from.
  Code assemble(const Build &build, const Files &version, Assembler &assembler) const;

private:
  struct Change {
    unsigned length = 0;
    std::string text;
  };

  /// Text that opens goes after what is already at its place, and text that closes before.
  void open(clang::SourceLocation token, const std::string &text);
  void close(clang::SourceLocation token, const std::string &text);
  Spot endOf(clang::SourceLocation token) const;

  const ParsedCode &code;
  std::map<const clang::Stmt *, unsigned> forks;
  /// By header and offset.
  std::map<std::string, std::map<unsigned, Change>> changes;
  std::string macros;
};

} // namespace unspill::device
