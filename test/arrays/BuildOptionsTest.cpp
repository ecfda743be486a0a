// Each source is rewritten once, knowing only its first build, and then run in all of them.
#include "arrays/ArrayTest.h"

namespace unspill::test {
namespace {

std::string fixedForAllBuilds(const std::string &source, std::string_view settings,
                              std::initializer_list<std::string> builds) {
  std::string flags;
  for (const std::string &build : builds)
    flags += "// flags: " + build + "\n";
  const BuildOptions first = buildsOf(flags).front();
  std::string fixed = fix(source, settings, first);
  EXPECT_TRUE(isFixedPoint(fixed, settings, first));
  EXPECT_TRUE(sameResults(flags + source, {fixed}));
  return fixed;
}

const std::string Reverse = kernelWith(R"(
    uint a[N];
    for (int i = 0; i < n; i++)
        a[i] = in[i + gid];
    for (int i = 0; i < n; i++)
        h = h * 31 + a[i] * a[0];)");

TEST(BuildOptions, TheCompactFormKeepsTheSizeSymbolic) {
  EXPECT_THAT(fixedForAllBuilds(Reverse, "only: [scalarize-array]",
                                {"-DN=8", "-DN=5", "-DN=13", "-DN=300"}),
              testing::AllOf(Has("if (N <= "), Has("i < N; i++"), Has("#pragma unroll")));
}

TEST(BuildOptions, ScalarsHoldForOneSize) {
  EXPECT_THAT(fixedForAllBuilds(Reverse, Scalars, {"-DN=8", "-DN=5", "-DN=13"}),
              Has("if (N == 8) {"));
}

TEST(BuildOptions, ColumnsShrinkWhereTheyWouldNotFit) {
  EXPECT_THAT(
      fixedForAllBuilds(
          kernelWith("    T a[N] = {1};\n    a[x % N] += 3;\n    h = a[0] + a[(x >> 8) % N];"),
          Columns, {"-DN=8 -DT=uint", "-DN=9 -DT=uchar", "-DN=4000 -DT=ulong"}),
      Has("sizeof(T) * (N) <= 64 ? N : 1"));
}

TEST(BuildOptions, AConstantVariableAndAnEnumeratorCarryTheirMacro) {
  EXPECT_THAT(fixedForAllBuilds(kernelWith(R"(
    const int last = SIDE - 1;
    uint a[6] = {1, 2, 3, 4, 5, x};
    for (int i = 0; i < last; i++)
        h += a[i + SHIFT];)",
                                           "enum { SHIFT = LAG };"),
                                Scalars,
                                {"-DSIDE=4 -DLAG=1", "-DSIDE=3 -DLAG=1", "-DSIDE=4 -DLAG=2"}),
              Has("(SHIFT == 1) & (SIDE == 4)"));
}

TEST(BuildOptions, ALoopAroundTheArrayIsGuardedToo) {
  fixedForAllBuilds(kernelWith(R"(
    for (int r = 0; r < ROUNDS; r++) {
        uint a[4] = {x, 1, 2, 3};
        a[r] += h;
        h += a[0] + a[1] * a[2];
    })"),
                    Scalars, {"-DROUNDS=2", "-DROUNDS=4"});
}

TEST(BuildOptions, AMacroThatNoIndexNeedsIsNotFrozen) {
  EXPECT_THAT(fixedForAllBuilds(kernelWith("    uint a[2];\n    for (int i = 0; i < 2; i++)\n      "
                                           "  a[i] = in[i * PITCH];\n    h = a[1];"),
                                Scalars, {"-DPITCH=3", "-DPITCH=7"}),
              testing::AllOf(Has("1 * PITCH"), Lacks("==")));
}

TEST(BuildOptions, AJumpThatOnlyThisBuildHasStaysAJump) {
  fixedForAllBuilds(kernelWith(R"(
    uint a[3] = {x, 2, 3};
    for (int i = 0; i < 3; i++) {
        h = h * 31 + a[i];
#ifdef ONCE
        break;
#endif
    })"),
                    Scalars, {"-DONCE", "-DALL"});
}

TEST(BuildOptions, APragmaThatOnlyOtherBuildsHaveGoesWithItsLoop) {
  EXPECT_THAT(fixedForAllBuilds(kernelWith(R"(
    uint a[3] = {x, 2, 3};
#ifdef UNROLL
#pragma unroll
#endif
    for (int i = 0; i < 3; i++)
        h = h * 31 + a[i];)"),
                                Scalars, {"-DPLAIN", "-DUNROLL"}),
              Lacks("pragma"));
}

TEST(BuildOptions, RefusesWhatOnlyOtherBuildsSee) {
  const std::string loop = "uint a[3] = {x, 2, 3};\nfor (int i = 0; i < 3; i++) {\nh += a[i];\n";
  EXPECT_THAT(check(kernelWith(loop + "#ifdef ONCE\nbreak;\n#endif\n}"), Scalars),
              RefusedBecause("with -DONCE, the rewrite would have to differ"));
  EXPECT_THAT(check(kernelWith(loop + "TRACE;\n}",
                               "#ifdef DEBUG\n#define TRACE a[0]++\n#else\n#define TRACE\n#endif"),
                    Scalars),
              RefusedBecause("with -DDEBUG, the rewrite would have to differ"));
  EXPECT_TRUE(rewrites("// flags:\n// flags: -DSOME\n" +
                           kernelWith(loop + "#ifdef SOME\nif (x & 1)\n#endif\nh++;\n}"),
                       Scalars));
}

TEST(BuildOptions, RefusesAnInitialiserWhoseLayoutTheySet) {
  for (const std::string initializer : {"{[OPTION] = 5}", "{OPTION}"})
    EXPECT_THAT(check(kernelWith("uint a[4] = " + initializer + ";\na[x & 3]++;\nh = a[1];"),
                      Scalars, {"-DOPTION=1"}),
                RefusedBecause("which elements this initialises"));
  EXPECT_THAT(check(kernelWith("char a[4] = OPTION;\na[x & 3]++;\nh = a[1];"), Scalars,
                    {"-DOPTION=\"ab\""}),
              RefusedBecause("which elements this initialises"));
}

TEST(BuildOptions, ATableAndAnUntakenArmKeepTheirMacros) {
  fixedForAllBuilds(kernelWith(R"(
    uint a[4];
    for (int i = 0; i < 4; i++)
        a[i] = (i < 2 ? n + i : Y) / 2 * 10;
    for (int i = 0; i < 4; i++)
        h = h * 31 + a[order[i]];)",
                               "constant int order[4] = {[K] = 2, [3] = 1};"),
                    Scalars, {"-DK=1 -DY=1", "-DK=2 -DY=1.5f"});
}

TEST(BuildOptions, ADefinitionAboveAPragmaStays) {
  fixedForAllBuilds(kernelWith(R"(
    uint a[8] = {x, 2, 3};
#ifdef WIDE
#undef STEP
#define STEP 7
#endif
#pragma unroll
    for (int i = 0; i < n; i++)
        h = h * STEP + a[i];)",
                               "#define STEP 3"),
                    Scalars, {"-DPLAIN", "-DWIDE"});
}

TEST(BuildOptions, AGuardDoesNotMoveAnArrayPastANameThatItsSizeUses) {
  fixedForAllBuilds(kernelWith(R"(
    const int size = N;
    {
        uint a[size];
        const int size = 2;
        for (int i = 0; i < 4; i++)
            a[i] = in[gid + i];
        h = a[x & 3] + size;
    })"),
                    Columns, {"-DN=4", "-DN=6"});
}

TEST(BuildOptions, CopiesOfARefusedArrayAreRefusedOnTheNextRunToo) {
  EXPECT_TRUE(rewrites(kernelWith(R"(
    uint a[2] = {x, 3};
    for (int i = 0; i < 2; i++) {
        uint b[2] = {a[i], 1};
        if (i == 0) {
#ifdef MORE
            b[1]++;
#endif
        }
        h += b[x & 1];
    })"),
                       Scalars));
}

TEST(BuildOptions, ABareSumIsNotItsResult) {
  fixedForAllBuilds(kernelWith(R"(
    uint a[N * 2];
    for (int i = 0; i < N * 2; i++)
        a[i] = in[gid + i];
    for (int i = 0; i < N * 2; i++)
        h = h * 31 + a[N * 2 - 1 - i];)"),
                    Scalars, {"-DN=4", "-DN=2+2"});
}

} // namespace
} // namespace unspill::test
