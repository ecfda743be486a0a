#include "arrays/ArrayTest.h"

namespace unspill::test {
namespace {

using testing::AllOf;

TEST(ScalarizeArray, WritesLiteralIndicesAndNoDeadBranches) {
  EXPECT_EQ(fix(R"(kernel void k(global int *p) {
  int w[3];
  // Fill it.
  for (int i = 0; i < 3; i++) {
    if (i == 0) // the seed
      w[i] = p[0];
    else
      w[i] = w[i - 1] * p[2 * i + 1];
  }
  p[0] = w[2];
})",
                Scalars),
            R"(kernel void k(global int *p) {
  int w_0, w_1, w_2;
  // Fill it.
  w_0 = p[0];
  w_1 = w_0 * p[3];
  w_2 = w_1 * p[5];
  p[0] = w_2;
})");
}

TEST(ScalarizeArray, UnrollsOnlyTheLoopsThatTheArrayNeeds) {
  const std::string source = kernelWith(R"(
    uint a[2] = {1, 2};
    for (int round = 0; round < 3; round++) {
        int at = 0;
        a[at++] += x + round;
        a[at++] *= a[0];
    }
    h = a[1];)");
  EXPECT_THAT(fix(source, Scalars),
              AllOf(Has("for (int round"), Has("a_1 *= a_0;"), Lacks("int at")));
  EXPECT_TRUE(rewrites(source, Scalars));
}

TEST(ScalarizeArray, ExpandsOnlyTheMacroInTheWay) {
  const std::string source = kernelWith(
      "    uint a[2] = {x, 3};\n    for (int i = 0; i < 2; i++)\n        MIX(AT(i));",
      "#define SCALE 31\n#define AT(i) (a[i] + SCALE)\n#define MIX(v) h = h * SCALE + v");
  EXPECT_THAT(fix(source, Scalars), Has("MIX((a_1 + SCALE));"));
}

TEST(ScalarizeArray, KeepsAProductFromFusingWithTheSumAroundIt) {
  EXPECT_THAT(fix(R"(kernel void k(global float *p) {
  float a[2];
  for (int i = 0; i < 2; i++)
    a[i] = (i == 0 ? p[0] * p[1] : p[2]) + p[3];
  p[0] = a[0] + a[1];
})",
                  Scalars),
              AllOf(Has("a_0 = (1 ? p[0] * p[1] : p[2]) + p[3];"), Has("a_1 = p[2] + p[3];")));
}

TEST(ScalarizeArray, DecidesASwitchOnTheCounter) {
  const std::string source = kernelWith(R"(
    uint a[6];
    for (int i = 0; i < 6; i++)
        switch (i / 2) {
        case 0: a[i] = x + i; break;
        case 1: x *= 3;
        default: { a[i] = a[i - 2] ^ x; break; }
        }
    h = a[4] + a[5];)");
  EXPECT_THAT(fix(source, Scalars), Lacks("switch"));
  EXPECT_TRUE(rewrites(source, Scalars));
}

TEST(ScalarizeArray, SeesThroughConstantTablesAndPureHelpers) {
  const std::string source = kernelWith(R"(
    uint a[4];
    for (int i = 0; i < 4; i++)
        a[reversed(i)] = x + i;
    for (int i = 0; i < 4; i++)
        h = h * 31 + a[order[i]];)",
                                        R"(constant uchar order[4] = {3, 0, 2, 1};
int reversed(int v) { int r = 0; for (int b = 0; b < 2; b++) r |= (v >> b & 1) << (1 - b); return r; })");
  EXPECT_THAT(fix(source, Scalars), AllOf(Has("a_2 = x + 1;"), Lacks("?")));
  EXPECT_THAT(check(source), FindsNothing());
  EXPECT_TRUE(rewrites(source, Scalars));
}

TEST(ScalarizeArray, SelectsOnlyAmongTheElementsThatAnIndexCanMean) {
  const std::string source = kernelWith(R"(
    uint a[3][8] = {{1, 2, 3}, {4, 5, 6, 7, 8, 9, 10, 11}};
    a[x & 1][2 + (x >> 8) % 5] += x;
    h = a[1][(x >> 4) % 7 + 1];)");
  EXPECT_THAT(fix(source, Scalars), Lacks("a_2_0"));
  EXPECT_TRUE(rewrites(source, Scalars));
}

TEST(ScalarizeArray, EvaluatesTheRightSideBeforeTheIndex) {
  EXPECT_TRUE(rewrites(kernelWith(R"(
    uint a[4] = {0};
    a[next(&x) & 3] = next(&x);
    a[x & 3] += next(&x);
    h = (a[next(&x) & 3] ^= 5);
    h += a[0] + 3 * a[1] + 5 * a[2] + 7 * a[3];)",
                                  "uint next(uint *s) { *s = *s * 69069u + 1; return *s >> 20; }"),
                       Scalars));
}

TEST(ScalarizeArray, LetsABuiltinStoreToAnElement) {
  EXPECT_TRUE(rewrites(kernelWith(R"(
    float whole[4] = {0};
    float part = modf((x & 255) / 16.0f, &whole[x >> 30]) + fract(2.5f, whole + 1);
    h = 64 * (part + whole[0] + 2 * whole[1] + 3 * whole[2] + 4 * whole[3]);)"),
                       Scalars));
}

TEST(ScalarizeArray, NamesTheLanesOfAVector) {
  const std::string source = kernelWith(R"(
    uint4 v = (uint4)(x, x >> 3, x >> 7, 9), w = v * 3;
    v[x & 3] += 5;
    for (uint i = 0; i < 4; i++)
        h = h * 31 + shuffle(w, (uint4)(i, i + 1, i + 2, i + 3)).y + v[i];)");
  EXPECT_THAT(fix(source, Scalars), AllOf(Has("w.s1230"), Has("v.s2"), Lacks("v[")));
  EXPECT_TRUE(rewrites(source, Scalars));
}

TEST(ScalarizeArray, LeavesSmallConstantIndexArraysToTheCompiler) {
  const auto sized = [](const std::string &count) {
    return kernelWith("uint a[" + count + "]; for (int i = 0; i < " + count +
                      "; i++) a[i] = in[i + gid];\nh = a[3];");
  };
  EXPECT_THAT(check(sized("32")), FindsNothing());
  EXPECT_THAT(check(sized("33")), Fixes("scalarize-array", "'a' (132 bytes)"));
}

TEST(ScalarizeArray, CountsLiveValuesAgainstTheLargestLaunch) {
  const std::string live = kernelWith(R"(
    uint a[80];
    for (int i = 0; i < 80; i++) a[i] = in[i + gid];
    for (int i = 0; i < 80; i++) h = h * 31 + a[79 - i];)");
  EXPECT_THAT(check(live), RefusedBecause("never launches more than 512 work-items"));
  EXPECT_THAT(check(live, "max-work-group-size: 512"), Fixes("scalarize-array"));
  EXPECT_THAT(check(kernelWith(R"(
    uint a[80];
    a[0] = x;
    for (int i = 1; i < 80; i++) a[i] = a[i - 1] * 3 + in[i];
    h = a[79];)")),
              Fixes("scalarize-array"));
}

TEST(ScalarizeArray, WritesTheCompactFormWhenScalarsWouldBeTooLong) {
  const std::string source = kernelWith(R"(
    uint a[36];
    for (int i = 0; i < 36; i++) a[i] = in[i + gid];
    for (int i = 0; i < 36; i++) h += a[i] * a[35 - i];)");
  EXPECT_THAT(fix(source, "longest-scalars-form: 50"),
              AllOf(Has("uint a[36];"), Has("#pragma unroll\n")));
  EXPECT_TRUE(rewrites(source, "longest-scalars-form: 50"));
  EXPECT_THAT(check(source, "{max-unrolled-statements: 50, only: [scalarize-array]}"),
              RefusedBecause("max-unrolled-statements"));
}

TEST(ScalarizeArray, RefusesAnElementThatDoesNotExist) {
  EXPECT_THAT(
      check(kernelWith("uint a[2]; for (int i = 0; i <= 2; i++) a[i] = x;\nh = a[0];"), Scalars),
      RefusedBecause("element 2 is accessed, and there are only 2"));
}

TEST(ScalarizeArray, RefusesABackwardGoto) {
  EXPECT_THAT(
      check(
          kernelWith(
              "uint a[2] = {0}; int i = 0;\nagain: a[i] = x; if (++i < 2) goto again;\nh = a[1];"),
          Scalars),
      RefusedBecause("too irregular"));
}

TEST(ScalarizeArray, HonoursSuppressionComments) {
  const std::string source = kernelWith("uint a[2] = {x, 1}; // NO"
                                        "LINT(unspill-scalarize-array)\nh = a[x & 1];");
  EXPECT_THAT(check(source, Scalars), FindsNothing());
}

TEST(ScalarizeArray, FoldsNothingThatDependsOnTheWidthOfAddresses) {
  const std::string fixed = fix(
      kernelWith(
          "uint a[2];\nfor (size_t i = 2; i-- > 0;)\n a[i] = x + (~i >> 20);\nh = a[0] + a[1];"),
      Scalars);
  EXPECT_THAT(fixed, AllOf(Has("a_1 = x + (~(size_t)1 >> 20);"), Lacks("for")));
}

TEST(ScalarizeArray, CopiesASplatWithItsLastParenthesis) {
  EXPECT_TRUE(rewrites(kernelWith("uint4 a[2] = {(uint4)(x)};\nfor (int i = 0; i < 2; i++)\n a[i] "
                                  "+= (uint4)(i);\nh = first(a).x + a[1].y;",
                                  "uint4 first(uint4 *p) { return p[0] + (uint4)(3); }"),
                       Scalars));
}

TEST(ScalarizeArray, TakesDimensionsOutOfATypedef) {
  EXPECT_TRUE(rewrites(kernelWith("row m[2] = {{1, 2, 3}, {x}}, r = {5};\nh = m[x & 1][0] * r[0];",
                                  "typedef uint row[3];"),
                       Scalars));
}

TEST(ScalarizeArray, SelectsNeverSeeAnUndefinedValue) {
  EXPECT_TRUE(rewrites(
      kernelWith("uint a[8];\nfor (float f = 0; f < 8; f += 1)\n a[(int)f] = x;\nh = a[3];"),
      Scalars));
}

} // namespace
} // namespace unspill::test
