// The device check must be able to fail, in each of the ways that a rewrite can be wrong.
#include "support/Fixture.h"

namespace unspill::test {
namespace {

using testing::HasSubstr;

std::string kernelWith(const std::string &body) {
  return R"(// launch: k global=8 local=4 : uint[8]=0 uint[8]
            // flags: -DN=2
            // flags: -DN=3
            kernel void k(global uint *out, global const uint *in) {
              local uint shared;
              size_t gid = get_global_id(0);)" +
         body + "}";
}

std::string verdictOn(const std::string &body) {
  const testing::AssertionResult same =
      sameResults(kernelWith("out[gid] = in[gid] * N;"), {kernelWith(body)});
  return same ? "same" : same.message();
}

TEST(Judge, AcceptsAnEquivalentKernel) { EXPECT_EQ(verdictOn("out[gid] = N * in[gid];"), "same"); }

TEST(Judge, SeesAFrozenBuildOption) {
  EXPECT_THAT(verdictOn("out[gid] = in[gid] * 2;"), HasSubstr("-DN=3: argument 0[0] is"));
}

TEST(Judge, SeesARaceThatKeepsTheResults) {
  EXPECT_THAT(verdictOn("shared = N; out[gid] = in[gid] * shared;"), HasSubstr("data race"));
}

TEST(Judge, SeesADivergentBarrier) {
  EXPECT_THAT(verdictOn("out[gid] = in[gid] * N; if (gid & 1) barrier(CLK_LOCAL_MEM_FENCE);"),
              HasSubstr("divergence"));
}

TEST(Judge, SeesALoadOutOfBounds) {
  EXPECT_THAT(verdictOn("uint next = in[gid + 1]; out[gid] = in[gid] * N;"),
              HasSubstr("Invalid read"));
}

} // namespace
} // namespace unspill::test
