// What the host hands to clCreateProgramWithSource and clBuildProgram.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace unspill {

/// A run of OpenCL C within a file: all of it, or the inside of a raw string literal.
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
};

using BuildOptions = std::vector<std::string>;

struct Program {
  /// In the order in which the host concatenates them.
  std::vector<Piece> pieces;
  /// Every set of options that the program is built with. Edits are valid for all of them.
  std::vector<BuildOptions> builds = {{}};
};

} // namespace unspill
