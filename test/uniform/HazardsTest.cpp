// Kernels in which a name, a macro or another build makes a group rule's usual rewrite wrong.
#include "support/Fixture.h"

namespace unspill::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view Forced = "{force: true, only: [broadcast-uniform, stage-table]}";

std::string fixed(const std::string &above, const std::string &body,
                  const BuildOptions &options = {}) {
  return fix(above +
                 "\nkernel void k(global int *out, global const int *a, constant int *c, int n) {\n"
                 "int g = get_global_id(0), s = 0;\n" +
                 body + "\nout[g] = s;\n}\n",
             Forced, options);
}

const std::string Stream = "for (int i = 0; i < n; i++) s += a[r + i];";

TEST(GroupHazards, AStoreToAComponentChangesTheBuffer) {
  EXPECT_THAT(fixed("", "for (int i = 0; i < n; i++) { s += a[i]; ((global int4 *)out)->x = s; }"),
              Not(HasSubstr("a_tile")));
}

TEST(GroupHazards, OneCopyDoesNotCaptureAnothersName) {
  EXPECT_TRUE(rewrites(R"(// launch: k global=4 local=2 : int[4]=0 int[128]<100 int=9
kernel void k(global int *out, global const int *a, int n) {
  int s = 0, j = 100;
  for (int i = 0; i < n; i++) { s += a[j + i]; { int j = 2 * i; s += a[j]; } }
  out[get_global_id(0)] = s;
})",
                       Forced));
}

TEST(GroupHazards, NothingIsLoadedForALoopThatDoesNotRun) {
  EXPECT_TRUE(rewrites(R"(// launch: k global=4 local=2 : int[4]=0 int[1]=0 int=-1
kernel void k(global int *out, global const int *a, int n) {
  int s = 0;
  for (uint i = n; i < 8; i++) s += a[i];
  for (int i = 0u; i < n; i++) s += a[5];
  out[get_global_id(0)] = s;
})",
                       Forced));
}

TEST(GroupHazards, IdleItemsDoNotReadConstantBuffers) {
  EXPECT_THAT(fixed("", "int r = 0; if (g >= n) return; int w = c[g];" + Stream + "s *= w;"),
              HasSubstr("int w;"));
}

TEST(GroupHazards, AnotherBuildMayMakeTheAddressDiverge) {
  const std::string row = "int lane() { return get_local_id(0); }\n"
                          "#ifdef X\n#define ROW lane()\n#else\n#define ROW 0\n#endif\n"
                          "int row() { return ROW; }";
  EXPECT_THAT(fixed(row, "int r = 0;" + Stream), HasSubstr("a_tile"));
  EXPECT_THAT(fixed(row, "int r = ROW;" + Stream), Not(HasSubstr("a_tile")));
  EXPECT_THAT(fixed(row, "int r = row();" + Stream), Not(HasSubstr("a_tile")));
  EXPECT_THAT(fixed("#define ROW get_local_id(D)\n__attribute__((reqd_work_group_size(8, 1, 1)))",
                    "int r = ROW;" + Stream, {"-DD=1"}),
              Not(HasSubstr("a_tile")));
}

TEST(GroupHazards, AnotherBuildMayChangeBoundsAndTypes) {
  EXPECT_THAT(fixed("#ifndef X\nconstant int w[4] = {1};\n#endif",
                    "for (int i = 0; i < n; i++) s += a[i] * w[i];"),
              HasSubstr("a_shared[4]"));
  EXPECT_THAT(fixed("", "T end = n; for (int i = 0; i < end; i++) s += a[i];", {"-DT=int"}),
              Not(HasSubstr("a_tile")));
  EXPECT_THAT(fixed("", "int r = 0; T v = g; if (v < 0) return;" + Stream, {"-DT=int"}),
              HasSubstr("active = !(v < 0)"));
}

TEST(GroupHazards, AnotherBuildMayDropRestrict) {
  EXPECT_THAT(fix("kernel void k(global int *out, global int *R a, int n) {"
                  "for (int i = 0; i < n; i++) out[i] = a[i]; }",
                  Forced, {"-DR=restrict"}),
              Not(HasSubstr("a_tile")));
}

TEST(GroupHazards, TablesThatTheCopyCouldNotName) {
  EXPECT_THAT(fixed("constant int c[4] = {1}; int f(int x) { return c[x & 3]; }", "s = f(g);"),
              Not(HasSubstr("c_local")));
}

TEST(GroupHazards, TablesThatCannotMove) {
  EXPECT_THAT(
      fixed("enum { A }; int f(int x) { enum { A = 2 }; int t[4] = {[A] = 7}; return t[x]; }",
            "s = f(g);"),
      Not(HasSubstr("f_t")));
  EXPECT_THAT(
      fixed("#ifdef X\n#define V n\n#else\n#define V 2\n#endif", "int t[4] = {V}; s = t[g];"),
      Not(HasSubstr("constant int t")));
  EXPECT_THAT(
      fixed("", "#ifdef X\nif (g) {\n#endif\nint t[4] = {1}; s = t[g];\n#ifdef X\n}\n#endif"),
      Not(HasSubstr("constant int t")));
}

TEST(GroupHazards, APrototypeOfTwoKernelsKeepsItsSize) {
  EXPECT_THAT(fix("kernel void a(), b();\nkernel void a() {}\nkernel void b() {}",
                  "overrides: [{kernels: [a], work-group-size: 4}]"),
              testing::StartsWith("kernel void a(), b();\n__attribute__"));
}

} // namespace
} // namespace unspill::test
