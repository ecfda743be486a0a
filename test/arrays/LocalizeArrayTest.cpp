#include "arrays/ArrayTest.h"

namespace unspill::test {
namespace {

using testing::AllOf;

std::string histogram(const std::string &type, int bins) {
  const std::string count = std::to_string(bins);
  return "    " + type + " bins[" + count +
         "] = {7};\n    for (int i = 0; i < n; i++)\n        h += bins[in[i * 16 + gid] % " +
         count + "]++;";
}

TEST(LocalizeArray, NeedsNoFallbackUnderARequiredSize) {
  const std::string source = kernelWith(histogram("uint", 32), "", {40});
  EXPECT_THAT(fix(source, "work-group-size: [8]"),
              AllOf(Has("reqd_work_group_size(8, 1, 1)"), Has("local uint bins_columns[32][8];"),
                    Lacks("else")));
  EXPECT_TRUE(rewrites(source, "work-group-size: [8]"));
}

TEST(LocalizeArray, FallsBackInGroupsThatAreTooLarge) {
  const std::string source = "// launch: k global=64 local=64 : uint[64]=0 uint[2048] int=9\n"
                             "// launch: k global=128 local=128 : uint[128]=0 uint[2048] int=9\n" +
                             kernelWith(histogram("uint", 32));
  const std::string settings = "column-work-items: 64";
  EXPECT_THAT(fix(source, settings),
              AllOf(Has("get_local_size(2) <= 64) {"), Lacks("reqd_work_group_size")));
  EXPECT_TRUE(rewrites(source, settings));
}

TEST(LocalizeArray, AddsNoAttributeWhenThatRuleIsOff) {
  EXPECT_THAT(
      fix(kernelWith(histogram("uint", 32)), "{only: [localize-array], work-group-size: [48]}"),
      AllOf(Has("[32][64]"), Has("<= 64"), Lacks("reqd_work_group_size")));
}

TEST(LocalizeArray, PacksSmallElementsWithinOneBank) {
  const std::string source = kernelWith(histogram("uchar", 30), "", {60});
  EXPECT_THAT(fix(source, "work-group-size: [32]"), Has("return i / 4 * 128 + lane * 4 + i % 4;"));
  EXPECT_TRUE(rewrites(source, Columns));
}

TEST(LocalizeArray, InitialisesStructsAndRowsOnEveryPass) {
  EXPECT_TRUE(rewrites(kernelWith(R"(
    for (int r = 0; r < 2; r++) {
        pair p[2][3] = {{{x, 1}}, {{2, 3}, {r, 5}}};
        p[x & 1][(x >> 4) % 3].weight += 9;
        h = h * 31 + p[(x >> 9) & 1][(x >> 12) % 3].weight + p[1][1].key + sizeof(p);
    })",
                                  "typedef struct { uint key, weight; } pair;"),
                       Columns));
}

TEST(LocalizeArray, MovesTheArrayOfAHelper) {
  const std::string source =
      kernelWith("    h = tally(in, gid, n);",
                 "uint tally(global const uint *in, int gid, int n)\n{\n    uint h = 0;\n" +
                     histogram("uint", 32) + "\n    return h;\n}");
  EXPECT_THAT(check(source), Fixes("localize-array", "'bins'"));
  EXPECT_TRUE(rewrites(source));
}

TEST(LocalizeArray, PlacesTheBusiestArrayWhenNotAllFit) {
  const std::string fixed = fix(kernelWith("    uint rare[64] = {0};\n    rare[x & 63] = 1;\n" +
                                           histogram("uint", 64) + "\n    h += rare[h & 63];"),
                                "work-group-size: [128]");
  EXPECT_THAT(fixed, AllOf(Has("local uint bins_columns[64][128];"), Lacks("local uint rare")));
}

TEST(LocalizeArray, SplitsAnArrayThatOverflowsTheRegisters) {
  const std::string source = kernelWith(R"(
    uint4 d[70] = {(uint4)(x)};
    for (int r = 0; r < n; r++)
        for (int i = 0; i < 70; i++)
            d[i] += d[(i + 69) % 70] + r;
    h = d[69].y;)");
  EXPECT_THAT(fix(source, "work-group-size: [8]"),
              AllOf(Has("volatile local uint4 d_columns["), Has("d_0 += d_columns[")));
  EXPECT_TRUE(rewrites(source, "work-group-size: [8]"));
  EXPECT_THAT(check(source), RefusedBecause("registers"));
}

TEST(LocalizeArray, SaysWhichGroupSizeWouldFit) {
  EXPECT_THAT(check(kernelWith(histogram("uint", 256))),
              RefusedBecause("they fit in groups of 32"));
}

TEST(LocalizeArray, LeavesNoRoomBesideALocalArgument) {
  const std::string source = "kernel void k(global uint *in, local uint *tile, int n) {\nuint h = "
                             "0, gid = get_global_id(0);\n" +
                             histogram("uint", 32) + "\nin[gid] = h;\n}";
  EXPECT_THAT(check(source, "only: [localize-array]"), RefusedBecause("local-argument-bytes"));
  EXPECT_THAT(check(source, "{only: [localize-array], local-argument-bytes: 0}"),
              Fixes("localize-array"));
}

TEST(Placement, LeavesAnArrayThatHeavyArithmeticHides) {
  EXPECT_THAT(check(kernelWith(R"(
    uint a[8] = {0};
    for (int t = 0; t < n; t++) {
        a[x & 7] += x;
        for (int w = 0; w < 500; w++)
            x = (x ^ x >> 7) * 69069u;
    }
    h = a[3];)")),
              RefusedBecause("too little gain"));
}

TEST(Placement, FollowsTheTarget) {
  const std::string source = kernelWith(histogram("uint", 16));
  EXPECT_THAT(check(source, "extends: nvidia"), Fixes("localize-array"));
  EXPECT_THAT(check(source, "extends: no-local"), Fixes("scalarize-array"));
  EXPECT_THAT(check(source, "extends: amd"), FixesNothing());
}

TEST(LocalizeArray, PutsNoBarrierUnderARunTimeTest) {
  const std::string source =
      kernelWith(histogram("uint", 32) + "\nbarrier(CLK_LOCAL_MEM_FENCE);\nh += bins[x & 31];");
  EXPECT_THAT(check(source, Columns), RefusedBecause("would have to repeat a barrier"));
  EXPECT_THAT(check(source, "work-group-size: [8]"), Fixes("localize-array"));
}

} // namespace
} // namespace unspill::test
