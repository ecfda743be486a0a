// What the tests of the array rules share: a kernel around a body, and settings.
#pragma once

#include "support/Fixture.h"

namespace unspill::test {

inline constexpr std::string_view Scalars = "{force: true, only: [scalarize-array], form: scalars}";
inline constexpr std::string_view Compact = "{force: true, only: [scalarize-array], form: compact}";
inline constexpr std::string_view Columns = "{force: true, only: [localize-array]}";

/// A kernel that runs `body` and stores `h`. The body sees random words `in`, `gid`, a word `x` of
/// its own, and `n`, which is each of `bounds` in turn.
inline std::string kernelWith(std::string_view body, std::string_view above = "",
                              std::initializer_list<int> bounds = {5}) {
  std::string source;
  for (const int bound : bounds)
    source +=
        "// launch: k global=16 local=8 : uint[16]=0 uint[2048] int=" + std::to_string(bound) +
        "\n";
  return source + std::string(above) +
         "\nkernel void k(global uint *out, global const uint *in, int n)\n{\n"
         "    const int gid = get_global_id(0);\n    uint x = in[gid], h = 0;\n" +
         std::string(body) + "\n    out[gid] = h;\n}\n";
}

inline auto Has(std::string_view text) { return testing::HasSubstr(std::string(text)); }
inline auto Lacks(std::string_view text) { return testing::Not(Has(text)); }

} // namespace unspill::test
