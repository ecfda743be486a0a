// The parts that need no device: matching sources, reading launches and comparing results.
#include "device/Matching.h"
#include "device/StatedLaunches.h"
#include "launch/Compare.h"

#include <gmock/gmock.h>

#include <bit>
#include <cfloat>
#include <cmath>

namespace unspill::device {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<Segment> match(const std::vector<Piece> &files, const std::string &source) {
  Matcher matcher;
  for (const Piece &file : files)
    matcher.add({&file, 1});
  return matcher.match(source);
}

TEST(Matching, FindsFilesBetweenTheHostsOwnText) {
  EXPECT_THAT(match({{"b.cl", "int b(void) { return 2; }"}, {"a.cl", "int a(void) { return 1; }"}},
                    "#define N 4\nint a(void) { return 1; }int b(void) { return 2; }\nint c;"),
              ElementsAre(Segment{.data = "#define N 4\n"}, Segment{"a.cl"}, Segment{"b.cl"},
                          Segment{.data = "\nint c;"}));
}

TEST(Matching, SeesThroughLineEndingsCommentsAndDroppedIncludes) {
  EXPECT_THAT(match({{"a.cl", "\xEF\xBB\xBF// caf\xE9\r\n#include \"x.h\"\r\n#define A \\\r\n "
                              "1\r\n\tint a(void) { return A; }\r\n"}},
                    "#define A \\\n 1\nint a(void) { return A; }\n"),
              ElementsAre(Segment{"a.cl", 0, true}));
}

TEST(Matching, PrefersTheLongerFileThenTheEarlier) {
  std::string part = "int a(void) { return 1; }\n", whole = part + "int b(void) { return 2; }\n";
  EXPECT_THAT(match({{"part.cl", part}, {"whole.cl", whole}, {"copy.cl", whole}}, whole),
              ElementsAre(Segment{"whole.cl"}));
}

TEST(Matching, DoesNotTakeAFileThatDiffersInOneToken) {
  std::string source = "uint a(void) { return 1; }";
  EXPECT_THAT(match({{"a.cl", "int a(void) { return 1; }"}}, source),
              ElementsAre(Segment{.data = source}));
}

std::vector<Launch> launchesOf(const std::string &fields, const std::string &path = "a.cl") {
  return statedLaunches(Rules::parse("launches:\n- kernel: k\n  " + fields, "rules.yaml"), path);
}

std::string errorIn(const std::string &fields) {
  try {
    launchesOf(fields);
  } catch (const RulesError &error) {
    return error.what();
  }
  return "no error";
}

TEST(StatedLaunches, ReadsEveryKindOfArgument) {
  Launch launch = launchesOf("global: [8, 4]\n  offset: [0, 2]\n  arguments: float3[10] @0 "
                             "short2=-1,0x10 local[64] image:uchar4[8,4] sampler null")
                      .at(0);
  EXPECT_EQ(describeSizes(launch), "global 8x4, offset 0x2");
  ASSERT_EQ(launch.arguments.size(), 7U);
  EXPECT_EQ(launch.arguments[0].bytes, 160U);
  EXPECT_EQ(launch.arguments[1], launch.arguments[0]);
  EXPECT_THAT(launch.arguments[2].value, ElementsAre(255, 255, 16, 0));
  EXPECT_EQ(launch.arguments[3].kind, ArgumentKind::Local);
  EXPECT_EQ(launch.memories.at(1).bytes, 128U);
  EXPECT_NE(launch.memories[0].seed, launch.memories[1].seed);
}

TEST(StatedLaunches, ApplyToTheirFiles) {
  std::string fields = "global: 1\n  arguments: int=1\n  files: [b.cl]";
  EXPECT_EQ(launchesOf(fields, "a.cl").size(), 0U);
  EXPECT_EQ(launchesOf(fields, "b.cl").size(), 1U);
}

TEST(StatedLaunches, PointAtMistakes) {
  EXPECT_THAT(errorIn("global: 8\n  arguments: flaot[8]"),
              testing::StartsWith("rules.yaml:4:14: error: cannot read the argument 'flaot[8]'"));
  for (const std::string argument :
       {"char=200", "uint=-1", "int[0]", "int[8", "int", "int2=1", "@0", "int[8]<0", "int[8]x",
        "int[99999999999999]", "image:double[4]"})
    EXPECT_THAT(errorIn("global: 8\n  arguments: '" + argument + "'"),
                HasSubstr("'" + argument + "'"));
  EXPECT_THAT(errorIn("global: [8, 8]\n  local: 4\n  arguments: int=1"),
              HasSubstr("as many sizes"));
  EXPECT_THAT(errorIn("global: 0\n  arguments: int=1"), HasSubstr("one to three sizes"));
}

bool agree(const std::vector<float> &expected, const std::vector<float> &actual,
           const char *type = "float", Scale scale = Scale::Own) {
  auto bytes = [](const std::vector<float> &values) {
    return std::string_view(reinterpret_cast<const char *>(values.data()),
                            values.size() * sizeof(float));
  };
  return !compare(bytes(expected), bytes(actual), *findScalarType(type), -1, scale).first;
}

TEST(Compare, AllowsRoundingInFloatsAlone) {
  EXPECT_TRUE(agree({1, 2}, {1, 2.000001F}));
  EXPECT_FALSE(agree({1, 2}, {1, 2.000001F}, "int"));
  EXPECT_FALSE(agree({1, 2}, {1, 2.001F}));
}

TEST(Compare, AllowsForCancellationOnlyOnRequest) {
  EXPECT_FALSE(agree({1, 2, 3, 1e-9F}, {1, 2, 3, 0}));
  EXPECT_TRUE(agree({1, 2, 3, 1e-9F}, {1, 2, 3, 0}, "float", Scale::Buffer));
}

TEST(Compare, TellsIndicesApartThatAreStoredAsFloats) {
  for (int index : {1, 1'000'000, 100'000'000, -2, -1'000'000})
    EXPECT_FALSE(agree({1, std::bit_cast<float>(index)}, {1, std::bit_cast<float>(index + 1)}))
        << index;
}

TEST(Compare, AHugeValueExcusesNoOther) {
  EXPECT_FALSE(agree({FLT_MAX, FLT_MAX, FLT_MAX, 1}, {FLT_MAX, FLT_MAX, FLT_MAX, 2}, "float",
                     Scale::Buffer));
  EXPECT_FALSE(agree({1e9F, 1, 1}, {1e9F, 1, 2}, "float", Scale::Buffer));
}

TEST(Compare, KnowsNaNsAndInfinities) {
  EXPECT_TRUE(agree({NAN, 0}, {-NAN, -0.0F}));
  EXPECT_FALSE(agree({NAN}, {1}));
  EXPECT_FALSE(agree({1}, {NAN}));
  EXPECT_FALSE(agree({INFINITY}, {1}));
  EXPECT_FALSE(agree({0}, {1e-20F}));
}

} // namespace
} // namespace unspill::device
