#include "support/Fixture.h"

namespace unspill::test {
namespace {

constexpr std::string_view Stated = "{only: [work-group-size], work-group-size: [8, 4]}";
const std::string Attribute = "__attribute__((reqd_work_group_size(8, 4, 1)))\n";

TEST(WorkGroupSize, MarksTheKernelAndItsPrototype) {
  EXPECT_EQ(fix("kernel void k();\nvoid f() {}\n// Text.\nkernel void k() {}\n", Stated),
            Attribute + "kernel void k();\nvoid f() {}\n// Text.\n" + Attribute +
                "kernel void k() {}\n");
}

TEST(WorkGroupSize, MarksOneUseOfAMacro) {
  const std::string macro = "#define DEFINE(name) kernel void name() {}\nDEFINE(a)\n";
  EXPECT_EQ(fix(macro + "DEFINE(b)\n", "overrides: [{kernels: [b], work-group-size: [8, 4]}]"),
            macro + Attribute + "DEFINE(b)\n");
}

TEST(WorkGroupSize, NeedsAStatedSize) {
  EXPECT_THAT(check("kernel void k() {}", "{force: true, observed-work-group-size: 64}"),
              FindsNothing());
}

TEST(WorkGroupSize, AcceptsTheSameSizeAndRejectsAnother) {
  EXPECT_THAT(check(Attribute + "kernel void k();\nkernel void k() {}", Stated), FindsNothing());
  EXPECT_THAT(check(Attribute + "kernel void k() {}", "work-group-size: 32"),
              FailsWith("requires groups of 8, 4, 1, but the stated work-group size is 32, 1, 1"));
}

TEST(WorkGroupSize, RefusesWhereAnotherBuildHasTheAttribute) {
  EXPECT_THAT(check("#ifdef X\n" + Attribute + "#endif\nkernel void k() {}", Stated),
              RefusedBecause("in the build with -DX"));
  EXPECT_THAT(check("#ifdef X\n#define SIZED " + Attribute +
                        "#else\n#define SIZED\n#endif\nvoid f() {}\nkernel SIZED void k() {}",
                    Stated),
              RefusedBecause("in the build with -DX"));
}

TEST(WorkGroupSize, SparesAKernelThatNeedsManyRegisters) {
  const std::string source = "kernel void k(global float4 *x) { float4 d[64];"
                             "for (int i = 0; i < 64; i++) d[i] = x[i];"
                             "for (int i = 0; i < 64; i++) x[i] = d[63 - i]; }";
  EXPECT_THAT(check(source, Stated), RefusedBecause("may allow it fewer"));
  EXPECT_THAT(check(source, "{only: [work-group-size], work-group-size: 32, force: true}"),
              Fixes("work-group-size"));
}

} // namespace
} // namespace unspill::test
