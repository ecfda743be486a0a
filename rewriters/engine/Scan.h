// What can be told about a text from its raw tokens, without knowing how it is built.
#pragma once

#include "source/text/Text.h"

#include "unspill/Program.h"

namespace unspill {

struct IncludeLine {
  Range range;
  /// The names that it could stand for, the likeliest first.
  std::vector<std::string> names;
};

/// In active and inactive branches alike. Where a macro gives the name, guesses it from the
/// macro's arguments or its definition in the same text.
std::vector<IncludeLine> includeLinesOf(const std::string &text);

/// In active and inactive branches alike, without carriage returns.
std::vector<std::string> defineLinesOf(const std::string &text);

/// Whether a brace follows a parenthesis somewhere.
bool mayDefineFunction(const std::string &text);
/// Whether it declares something `__global__` or `__device__`, outside its strings and comments.
bool hasCudaCode(const std::string &text);
/// Whether the text names a macro that one of these #define lines gives such a qualifier.
bool usesCudaMacro(const std::string &text, const std::string &definitions);

/// CUDA or HIP, for a text that is known to be one of them.
SourceLanguage dialectOf(std::string_view path, const std::string &text);

/// Whether it has `__global__`, or `kernel void` with either spelling and any attributes in
/// between.
bool declaresKernel(const std::string &text);

} // namespace unspill
