// From files and a rules file to the programs that their host builds.
#pragma once

#include "unspill/Finding.h"
#include "unspill/Program.h"

#include <functional>
#include <optional>

namespace unspill {

class Rules;

/// By its name: .cl, .clh, .opencl, or one of those below.
bool isKernelFile(std::string_view path);
/// By its name: .cu, .cuh or .hip.
bool isCudaFile(std::string_view path);
/// By its name: a header that kernels could include, or C++ that could hold them in raw strings.
bool mayHoldKernels(std::string_view path);

/// The inside of each raw string literal of a C++ file, or of a kernel file that is wrapped in
/// them; otherwise the whole file.
std::vector<Piece> piecesOf(const std::string &path, std::string_view bytes);

struct Inputs {
  /// The files to work on. No two name the same file.
  std::vector<std::string> files;
  /// Files to work on only if they turn out to hold kernels.
  std::vector<std::string> candidates;
  /// Gives the bytes that edits will refer to, or nothing. If empty, files are read from disk.
  std::function<std::optional<std::string>(const std::string &path)> read;
  /// Added to every build. If there are any, no compilation database is looked for.
  BuildOptions options;
};

struct Programs {
  /// In the order of the inputs. A run of text is editable in only one of them.
  std::vector<Program> programs;
  /// Inputs that are in no program, and why.
  std::vector<Message> errors;
};

/// Throws RulesError for a mistake in the `programs` section.
Programs programsOf(const Inputs &inputs, const Rules &rules);

/// The file that a program is named after: the last that it may edit.
const std::string &pathOf(const Program &program);

} // namespace unspill
