// What a test of a rule needs. A test shows its kernel:
//
//   TEST(ScalarizeArray, RefusesWhenTheAddressEscapes) {
//     EXPECT_THAT(check("void keep(float *); kernel void k() { float w[64]; keep(w); }"),
//                 RefusedBecause("passed to 'keep', which has no body"));
//   }
//
//   TEST(ScalarizeArray, SplitsAPair) {
//     EXPECT_TRUE(rewrites(R"(// launch: k global=8 local=4 : uint[8]
//       kernel void k(global uint *x) { uint w[2] = {3, 5}; x[get_global_id(0)] *= w[1]; })",
//                          "{force: true, only: [scalarize-array]}"));
//   }
//
// `settings` is the text of a rules file. The builds are the source's `// flags:` lines, each
// followed by `options`.
#pragma once

#include "support/Devices.h"
#include "support/Scratch.h"
#include "unspill/Optimize.h"

#include <gmock/gmock.h>

namespace unspill {

/// Prints the errors and findings, so that a failed matcher shows them.
std::ostream &operator<<(std::ostream &stream, const Result &result);

namespace test {

/// The path that a test's source is given.
inline const std::string kernelPath = "kernel.cl";

Result check(std::string_view source, std::string_view settings = "",
             const BuildOptions &options = {});

/// Returns the source with every edit applied. An error in the result fails the test.
std::string fix(std::string_view source, std::string_view settings = "",
                const BuildOptions &options = {});

/// Whether `fixed` parses and leaves nothing to fix.
testing::AssertionResult isFixedPoint(std::string_view fixed, std::string_view settings = "",
                                      const BuildOptions &options = {});

/// Whether `fix` reaches a fixed point that has the source's results on PoCL and on Oclgrind (see
/// sameResults). Leaving the source alone passes.
testing::AssertionResult keepsResults(std::string_view source, std::string_view settings = "");

/// Like keepsResults, but the source must change.
testing::AssertionResult rewrites(std::string_view source, std::string_view settings = "");

// Matchers for what `check` returns. All but FailsWith also require that there is no error.

/// A refused finding has `text` in its message or in a note.
testing::Matcher<const Result &> RefusedBecause(std::string_view text);
/// A finding of `rule` is fixable, and has `text` in its message or in a note.
testing::Matcher<const Result &> Fixes(std::string_view rule, std::string_view text = "");
/// No finding is fixable.
testing::Matcher<const Result &> FixesNothing();
testing::Matcher<const Result &> FindsNothing();
/// An error has `text` in it.
testing::Matcher<const Result &> FailsWith(std::string_view text);

} // namespace test
} // namespace unspill
