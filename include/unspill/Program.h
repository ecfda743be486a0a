// What a compiler is given: a source text and its build options.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace unspill {

/// A run of source code within a file: all of it, or the inside of a raw string literal.
struct Piece {
  std::string path;
  /// The bytes of the piece as they are in the file.
  std::string text;
  /// Where `text` starts in the file.
  std::size_t offset = 0;
  unsigned line = 1;
  unsigned column = 1;
  /// False for a piece that is only context. It gets neither edits nor findings.
  bool editable = true;
  /// Other programs put other text here, so what it defines counts as configurable.
  bool varies = false;
  /// What ends the raw string literal around the piece. No edit may bring it in.
  std::string terminator;
};

using BuildOptions = std::vector<std::string>;

enum class SourceLanguage { OpenCL, Cuda, Hip };

struct Program {
  /// In the order in which the host concatenates them.
  std::vector<Piece> pieces;
  /// Every set of options that the program is built with. Edits are valid for all of them.
  std::vector<BuildOptions> builds = {{}};
  /// The host removes the #include lines of the pieces.
  bool dropsIncludes = false;
  /// Other programs hold these functions too, and may call them.
  bool isShared = false;
  /// For a header: its text amid that of an includer. Used if `pieces` do not parse alone.
  std::vector<Piece> inIncluder;
  /// The launch size of each kernel for which the settings state none.
  std::map<std::string, std::array<unsigned, 3>> workGroupSizes;
  /// For a shared text: the #define lines of the other files that come before it in some program.
  std::string includersMacros;
  SourceLanguage language = SourceLanguage::OpenCL;
};

/// Splits the string that a host passes to clBuildProgram. Quotes and backslashes work as in a
/// shell.
BuildOptions splitBuildOptions(std::string_view options);

/// The arguments that make clang build as a driver does with `options`: vendor options are left
/// out, and what drivers only warn about is no error.
std::vector<std::string> clangArguments(const BuildOptions &options);

} // namespace unspill
