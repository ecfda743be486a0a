// Runs kernels through clcompare.py, which shares no code with the product.
#pragma once

#include "unspill/Program.h"

#include <gtest/gtest.h>

#include <string_view>

namespace unspill::test {

/// The options of each `// flags:` line of `source`, or one empty set if it has none.
std::vector<BuildOptions> buildsOf(std::string_view source);

/// Whether every rewrite leaves the same buffers as `original`, on PoCL and on Oclgrind, with no
/// race, divergent barrier or access out of bounds. The launches and builds are the `// launch:`
/// and `// flags:` lines of `original`; clcompare.py describes them. `headers` is a folder to
/// include from.
///
/// A pass is remembered in the build folder, so the same texts run only once.
testing::AssertionResult sameResults(std::string_view original,
                                     const std::vector<std::string> &rewrites,
                                     const std::string &headers = "");

} // namespace unspill::test
