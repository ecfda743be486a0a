#include "support/Fixture.h"

namespace unspill::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view Forced = "{force: true, only: [stage-table]}";
constexpr std::string_view Default = "only: [stage-table]";
const std::string Values = "{71, 3, 90, 45, 18, 66, 27, 5, 31, 88, 1, 40, 56, 73, 12, 25}";
const std::string Table = "constant uint t[16] = " + Values + ";\n";

std::string kernelWith(const std::string &above, const std::string &body) {
  return R"(// launch: k global=12 local=1 : uint[12] int=9
// launch: k global=6,2 local=3,2 : uint[12] int=7
)" + above +
         R"(
kernel void k(global uint *out, int n) {
  const int id = get_global_id(1) * get_global_size(0) + get_global_id(0);
  uint x = out[id];
)" + body +
         "\n  out[id] = x;\n}\n";
}

const std::string Reads = "  for (int i = 0; i < n; i++) x += t[x & 15];";

TEST(StageTable, CopiesAheadOfAnEarlyReturn) {
  EXPECT_EQ(fix(R"(constant uint t[16] = {1, 2, 3};
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void k(global uint *x, int n) {
  if (get_global_id(0) >= n)
    return;
  x[get_global_id(0)] = t[x[get_global_id(0)]] + t[1];
})"),
            R"(constant uint t[16] __attribute__((aligned(16))) = {1, 2, 3};
__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void k(global uint *x, int n) {
  local uint t_local[16] __attribute__((aligned(16)));
  for (int k2 = get_local_id(0); k2 < 4; k2 += get_local_size(0))
    ((local uint4 *)t_local)[k2] = ((constant uint4 *)t)[k2];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) >= n)
    return;
  x[get_global_id(0)] = t_local[x[get_global_id(0)]] + t[1];
})");
}

TEST(StageTable, CopiesTablesOfAnyShape) {
  EXPECT_TRUE(rewrites(kernelWith(R"(
typedef struct { short a; float b; } Pair;
constant Pair pairs[2] = {{1, 2}, {3, 4}};
constant uchar odd[3][3] = {{1, 2, 3}, {4, 5, 6}, {7}};
constant int4 wide[2] = {(int4)(1, 2, 3, 4), (int4)(5)};
constant char digits[] = "0123456789abcdef";)",
                                  "  x += pairs[x & 1].a + odd[x % 3][id % 3] + wide[x >> 31].z +\n"
                                  "       digits[x & 15] + vload2(x & 7, digits).y;"),
                       Forced));
}

TEST(StageTable, MovesAUniformlyReadTableToConstant) {
  const std::string source = kernelWith("", "  const uint t[16] = " + Values +
                                                ";\n  for (int i = 0; i < n; i++) x += t[i];");
  EXPECT_THAT(fix(source), AllOf(HasSubstr("  constant uint t[16]"), Not(HasSubstr("barrier"))));
  EXPECT_TRUE(rewrites(source));
}

TEST(StageTable, MovesToProgramScopeWhereTheKernelCannotHoldIt) {
  const std::string source = kernelWith("", R"(
  enum { LAST = 9 };
  typedef ushort entry;
  if (id >= n) return;
  entry t[LAST + 7] = {4, LAST, 1}, bias = 2;
  x += bias;
)" + Reads);
  EXPECT_THAT(fix(source, Default), HasSubstr("constant ushort k_t[16]"));
  EXPECT_TRUE(rewrites(source, Default));
  EXPECT_THAT(
      fix(kernelWith("", "uint t[16] = " + Values + ";" + Reads), Default, {"-cl-std=CL1.1"}),
      HasSubstr("k_t_local"));
}

TEST(StageTable, StagesTheTableOfAHelper) {
  const std::string source = kernelWith(
      "static uint inner(uint x) {\n  const uint t[16] = " + Values +
          ";\n  return t[x & 15];\n}\nuint outer(uint x) { return inner(x) + inner(x >> 4); }",
      "  for (int i = 0; i < n; i++) x += outer(x);");
  EXPECT_THAT(fix(source, Default),
              AllOf(HasSubstr("uint outer(uint x) {"), HasSubstr("outer_local(x, inner_t_local)")));
  EXPECT_TRUE(rewrites(source, Default));
}

TEST(StageTable, ChangesAStaticHelperOnlyIfNothingElseCallsIt) {
  const std::string helper = Table + "static uint f(uint x) { return t[x & 15]; }\n";
  const std::string body = "  for (int i = 0; i < n; i++) x += f(x);";
  EXPECT_THAT(fix(kernelWith(helper, body), Default), HasSubstr("x += f(x, t_local)"));
  for (const std::string other :
       {"uint g() { return f(1); }", "#if 0\nuint g() { return f(1); }\n#endif"})
    EXPECT_THAT(fix(kernelWith(helper + other, body), Default),
                HasSubstr("x += f_local(x, t_local)"));
}

TEST(StageTable, FollowsARowThroughParameters) {
  EXPECT_TRUE(rewrites(kernelWith(R"(
constant uint t[2][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}};
uint pick(constant uint *row, uint x) { return *(row + (x & 3)); }
uint twice(constant uint row[4], uint x) { return pick(row, x) + pick(&row[0], x >> 2) + t[1][x >> 30]; })",
                                  "  x += twice(t[x >> 31], x);"),
                       Forced));
}

TEST(StageTable, LeavesMacrosAsTheyAre) {
  const std::string source = kernelWith(Table + "#define STEP(v) v += t[(v) & 15]\n"
                                                "uint f(uint x) { STEP(x); return x; }",
                                        "  STEP(x);\n  x = f(x);");
  EXPECT_THAT(fix(source, Forced), HasSubstr("  STEP(x);\n  x = f_local(x, t);"));
  EXPECT_TRUE(rewrites(source, Forced));
}

TEST(StageTable, LeavesTablesThatAreWrittenOrEscape) {
  for (const std::string change :
       {"t[n] = 0;", "uint *p = t; p[1] = 0;", "clear(t);", "vstore2((uint2)(0), 0, t);"})
    EXPECT_THAT(check(kernelWith("void clear(uint *p) { p[0] = 0; }",
                                 "uint t[16] = " + Values + ";" + change + Reads),
                      Forced),
                FindsNothing())
        << change;
  EXPECT_THAT(
      check(kernelWith("", "uint t[16] = " + Values + ";\n#ifdef X\nt[0] = 1;\n#endif\n" + Reads),
            Forced),
      RefusedBecause("with -DX, 't' is not a constant table"));
  EXPECT_THAT(check(kernelWith("", "uint t[16] = {n};" + Reads), Forced), FindsNothing());
}

TEST(StageTable, LeavesUniformReadsAndCopiesAlone) {
  EXPECT_THAT(check(kernelWith(Table, "x += t[n];"), Forced), FindsNothing());
  EXPECT_THAT(check(kernelWith(Table, "local uint own[16]; own[id] = t[id];"), Forced),
              FindsNothing());
  EXPECT_THAT(
      check(kernelWith("", "uint t[2] = {1, 2}; for (int i = 0; i < 2; i++) x *= t[i];"), Default),
      FindsNothing());
}

TEST(StageTable, RefusesATableThatIsReadTooRarely) {
  EXPECT_THAT(check(kernelWith("constant uint t[1024] = {1};", "x = t[x & 1023];"), Default),
              RefusedBecause("do not repay a copy"));
  EXPECT_THAT(
      check(kernelWith(Table, "x = t[x & 15]; for (int i = 0; i < 999; i++) x ^= x * 3;"), Default),
      RefusedBecause("other work hides the cost"));
}

TEST(StageTable, WeighsTheCopyByTheGroupSize) {
  const std::string source =
      kernelWith("constant uint t[256] = {1};", "x = t[x & 255] + t[x >> 24];");
  EXPECT_THAT(check(source, Default), Fixes("stage-table"));
  EXPECT_THAT(check(source, "{only: [stage-table], work-group-size: 32}"),
              RefusedBecause("each of 32 work-items"));
}

TEST(StageTable, RefusesWhatDoesNotFit) {
  EXPECT_THAT(check(kernelWith(Table, "local uint own[8180];" + Reads), Forced),
              RefusedBecause("64 bytes of __local memory, and 48 are free"));
  EXPECT_THAT(check(kernelWith(Table, "local uint own[N];" + Reads), Forced, {"-DN=4"}),
              RefusedBecause("'own' depends on build options"));
  EXPECT_THAT(
      check(kernelWith(Table, "#ifdef X\nlocal uint own[16384];\n#endif\n" + Reads), Forced),
      RefusedBecause("in the build with -DX"));
}

TEST(StageTable, RefusesASizeFromTheBuildOptions) {
  EXPECT_THAT(check(kernelWith("constant uint t[N] = {1};", Reads), Forced, {"-DN=16"}),
              RefusedBecause("the size of 't' depends on build options"));
}

TEST(StageTable, MindsTheLimitsOnConstantMemory) {
  const std::string source =
      kernelWith("constant int other[100] = {1};", "uint t[16] = {1}; x += t[n];");
  EXPECT_THAT(check(source, "{only: [stage-table], constant-bytes: 450}"),
              RefusedBecause("464 bytes of __constant data"));
  EXPECT_THAT(check(source, "{only: [stage-table], constant-variables: 1}"),
              RefusedBecause("2 __constant arguments and variables"));
}

TEST(StageTable, RefusesAKernelThatAnotherBuildCalls) {
  EXPECT_THAT(check(kernelWith(Table, Reads) +
                        "#ifdef X\nkernel void o(global uint *p) { k(p, 1); }\n#endif\n",
                    Forced),
              RefusedBecause("under other build options"));
}

TEST(StageTable, OnlyMovesWhereLocalMemoryIsSlow) {
  EXPECT_THAT(fix(kernelWith("", "uint t[16] = " + Values + ";" + Reads), "extends: no-local"),
              AllOf(HasSubstr("constant uint t[16]"), Not(HasSubstr("barrier"))));
}

} // namespace
} // namespace unspill::test
