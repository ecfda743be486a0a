#include "support/Fixture.h"

namespace unspill::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view Stated =
    "{only: [group-index], zero-global-offset: true, full-work-groups: true}";

std::string kernelWith(const std::string &body) {
  return "kernel void k(global size_t *out) { " + body + " }";
}

TEST(GroupIndex, RewritesOutrightWhereTheLaunchIsStated) {
  EXPECT_EQ(fix(kernelWith("*out = get_global_id(1) / get_local_size(1) * 4;"), Stated),
            kernelWith("*out = get_group_id(1) * 4;"));
  EXPECT_THAT(fix(kernelWith("size_t id = get_global_id(0), n = get_local_size(0); *out = id / n;"),
                  Stated),
              HasSubstr("*out = get_group_id(0);"));
}

TEST(GroupIndex, KnowsTheRequiredSize) {
  const std::string sized = "__attribute__((reqd_work_group_size(64, 1, 1))) ";
  EXPECT_THAT(fix(sized + kernelWith("*out = get_global_id(0) / 64;"), Stated),
              HasSubstr("get_group_id(0)"));
  EXPECT_THAT(check(sized + kernelWith("*out = get_global_id(0) / 32;"), Stated), FindsNothing());
  EXPECT_THAT(check(kernelWith("*out = get_global_id(0) / 64;"), Stated), FindsNothing());
}

TEST(GroupIndex, TestsTheLaunchOtherwise) {
  const std::string source = R"(// launch: k global=16 local=4 : uint[32] uint[64]
// launch: k global=16 local=4 offset=6 : uint[32] uint[64]
kernel void k(global uint *out, constant uint *all) {
  const int id = get_global_id(0);
  constant uint *own = all + id / (int)get_local_size(0) * 8;
  uint x = out[id];
  for (int i = 0; i < 8; i++)
    x = x * 31 + own[i];
  out[id] = x;
})";
  const char *settings = "{force: true, only: [group-index, broadcast-uniform]}";
  const std::string fixed = fix(source, settings);
  EXPECT_THAT(fixed, HasSubstr("all + (int)get_group_id(0) * 8"));
  EXPECT_THAT(fixed, HasSubstr("get_global_size(0) <= INT_MAX"));
  EXPECT_THAT(check(source, settings), RefusedBecause("a group can take another way"));
  EXPECT_TRUE(rewrites(source, settings));
}

TEST(GroupIndex, CopiesCodeOnlyForATargetThatGains) {
  const std::string source = kernelWith("*out = get_global_id(0) / get_local_size(0);");
  EXPECT_THAT(check(source), RefusedBecause("state 'zero-global-offset'"));
  EXPECT_THAT(check(source, "extends: amd"), Fixes("group-index"));
}

TEST(GroupIndex, IgnoresLookalikes) {
  for (const char *body : {"*out = get_global_id(0) / get_local_size(1);",
                           "*out = 3 * get_global_id(0) / get_local_size(0);",
                           "*out = (float)get_global_id(0) / get_local_size(0);",
                           "*out = (ushort)get_global_id(0) / get_local_size(0);",
                           "size_t id = get_global_id(0); id++; *out = id / get_local_size(0);",
                           "*out = get_global_id(D) / get_local_size(0);"})
    EXPECT_THAT(check(kernelWith(body), Stated, {"-DD=0"}), FindsNothing()) << body;
}

} // namespace
} // namespace unspill::test
