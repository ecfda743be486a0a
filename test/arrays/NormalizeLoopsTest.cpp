#include "arrays/ArrayTest.h"

namespace unspill::test {
namespace {

const std::string Fill =
    "    uint a[12];\n    for (int i = 0; i < 12; i++)\n        a[i] = in[i * 16 + gid];\n";
const std::string Digest = "\n    for (int i = 0; i < 12; i++)\n        h = h * 31 + a[i];";

/// Both forms keep the results, and the scalars need no select.
void expectConstantIndices(const std::string &loop, std::initializer_list<int> bounds) {
  const std::string source = kernelWith(Fill + loop + Digest, "", bounds);
  const std::string scalars = fix(source, Scalars);
  const std::string compact = fix(source, Compact);
  EXPECT_THAT(scalars, testing::AllOf(Lacks("a["), Lacks("? a_"), Lacks(") a_0")));
  EXPECT_TRUE(isFixedPoint(scalars, Scalars));
  EXPECT_TRUE(isFixedPoint(compact, Compact));
  EXPECT_TRUE(sameResults(source, {scalars, compact}));
}

TEST(CapLoop, SharesOneTestAmongABlockOfIterations) {
  const std::string loop = R"(
    for (int r = 0; r < (x & 3); r++)
        for (int i = 0; i != n; i++)
            a[i] += h += in[i];)";
  EXPECT_THAT(fix(kernelWith(Fill + loop + Digest), Scalars), Has("if (7 < n) {"));
  expectConstantIndices(loop, {0, 3, 8, 11, 12});
}

TEST(CapLoop, AllowsAPartialIterationBeforeAnExit) {
  expectConstantIndices(R"(
    for (int i = 0;; i++) {
        h += i;
        if (i >= n)
            break;
        a[i] ^= h;
    })",
                        {0, 12});
}

TEST(CapLoop, KeepsTheCounterForWhatFollows) {
  expectConstantIndices("    int j, k = gid;\n    for (j = 11; j > 11 - n; j--, k += 2)\n        "
                        "a[j] += k;\n    h = j * 100 + k;",
                        {0, 5, 12});
}

TEST(CapLoop, FollowsAPointerThatWalks) {
  expectConstantIndices(
      "    for (uint *p = a + 1, *end = p + n; p < end; p++)\n        *p += p[-1];", {0, 11});
}

TEST(CapLoop, IsNotCappedByAGuardedAccess) {
  EXPECT_TRUE(rewrites(kernelWith(Fill + R"(
    for (int i = 0; i < n; i++) {
        h += i;
        if (i % 2)
            continue;
        a[i / 4] += h;
    }
    for (int i = 0; i < n; i++) {
        if (i < 12)
            a[i] += h;
        h ^= i;
    })" + Digest,
                                  "", {40}),
                       Scalars));
}

TEST(RebaseLoop, CountsFromZero) {
  expectConstantIndices(R"(
    int used = 0;
    for (int y = n - 1; y < n + 1 + 1; y++)
        for (int z = gid + 1; z >= gid - 1; z--)
            a[used++] += y * z;
    for (size_t i = get_global_id(0); i < get_global_id(0) + 4; i++)
        a[i - get_global_id(0)] ^= in[i];)",
                        {-3, 7});
}

TEST(RotateRing, TakesWholeTurns) {
  expectConstantIndices("    for (int i = 2; i < n; i++) {\n        const int slot = i % 12;\n     "
                        "   a[slot] += a[(i + 11) % 12];\n    }",
                        {0, 13, 14, 41});
}

TEST(RotateRing, FollowsAPositionThatTheLoopWraps) {
  expectConstantIndices(R"(
    int head = 3;
    for (int i = 0; i < n; i++) {
        h += a[head];
        if ((h & 31) == 0)
            break;
        a[head] = in[i];
        if (++head == 6)
            head = 0;
    }
    h += head;)",
                        {0, 6, 29});
}

TEST(PredicateSlide, SortsByInsertion) {
  expectConstantIndices(R"(
    for (int i = 1; i < 12; i++) {
        const uint v = a[i];
        int j;
        for (j = i; j > 0; j--) {
            if (a[j - 1] <= v)
                break;
            a[j] = a[j - 1];
        }
        a[j] = v;
    })",
                        {0});
}

TEST(PredicateSlide, SwapsWithoutBranching) {
  const std::string loop = R"(
    for (int i = 1; i < 12; i++)
        for (int j = i; j > 0 && a[j - 1] > a[j]; j--) {
            const uint t = a[j];
            a[j] = a[j - 1];
            a[j - 1] = t;
        })";
  EXPECT_THAT(fix(kernelWith(Fill + loop + Digest), Compact), Has("sliding &= a[j - 1] > a[j];"));
  expectConstantIndices(loop, {0});
}

TEST(PredicateSlide, NeverReadsPastWhereTheOriginalStops) {
  const std::string source = kernelWith(
      Fill + "    a[9] = 0;\n    for (int j = 0; j < 40 && a[j] != 0; j++)\n        h += a[j];");
  EXPECT_THAT(fix(source, Compact), Lacks("&="));
  EXPECT_TRUE(rewrites(source, Compact));
}

TEST(SweepLoop, StartsAtARunTimePosition) {
  expectConstantIndices(R"(
    int j = n - 1;
    while (j > 0 && a[j - 1] > x) {
        a[j] = a[j - 1];
        j--;
    }
    a[j] = x;
    for (uint i = x % 15; i < 10; i++)
        a[i + 2] += j;)",
                        {1, 7, 12});
}

TEST(CapLoop, FollowsACounterThatWrapsIntoRange) {
  const std::string source = kernelWith(Fill + R"(
    for (uint i = -1; i != n - 1; i++)
        a[i + 1] += 3;
    uchar at = 255;
    for (int left = n; left-- > 0;)
        a[++at] ^= x;)" + Digest);
  EXPECT_TRUE(sameResults(source, {fix(source, Scalars), fix(source, Compact)}));
}

TEST(CapLoop, KeepsAFirstIterationThatStartsPastTheEnd) {
  EXPECT_TRUE(rewrites(kernelWith(Fill + R"(
    for (int i = 100;; i++) {
        h += i;
        if (i >= n)
            break;
        a[i] = 0;
    })" + Digest),
                       Scalars));
}

} // namespace
} // namespace unspill::test
