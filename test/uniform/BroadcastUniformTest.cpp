#include "support/Fixture.h"

namespace unspill::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view Forced = "{force: true, only: [broadcast-uniform], tile-bytes: 64}";

/// The launches have a whole and a short tile, no iteration, groups of two and three dimensions,
/// and, for `id >= n`, a partly and a wholly idle group. `w` has just `count` elements.
std::string kernelWith(const std::string &body, const std::string &helpers = "") {
  return R"(// launch: k global=24 local=8 : uint[24]=0 uint[11] uint[37] int=11 int=37
// launch: k global=24 local=3 : uint[24]=0 uint[24] uint[1] int=24 int=0
// launch: k global=6,4 local=3,2 : uint[24]=0 uint[24] uint[16] int=24 int=16
// launch: k global=2,4,3 local=2,2,3 : uint[24]=0 uint[1] uint[1] int=0 int=37
)" + helpers +
         R"(
kernel void k(global uint *out, global const uint *in, global const uint *w, int n, int count) {
  const int id = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) +
                 get_global_id(0);
)" + body +
         "\n}\n";
}

/// For loops that all work-items run, over `w[60]`.
std::string wholeGroupKernel(const std::string &loop, const std::string &helpers = "") {
  return R"(// launch: k global=8 local=4 : uint[8] uint[60]<60 int=5 int=12
// launch: k global=4,2 local=2,2 : uint[8] uint[60]<60 int=20 int=3
// launch: k global=8 local=1 : uint[8] uint[60]<60 int=0 int=7
// launch: k global=8 local=8 : uint[8] uint[60]<60 int=3 int=0
)" + helpers +
         R"(
kernel void k(global uint *out, global const uint *w, int n, int m) {
  const int id = get_global_id(1) * get_global_size(0) + get_global_id(0);
  uint h = out[id];
)" + loop +
         "\n  out[id] = h;\n}\n";
}

Result checkLoop(const std::string &loop, std::string_view settings = Forced) {
  return check(wholeGroupKernel(loop), settings);
}

TEST(BroadcastUniform, TilesAStream) {
  EXPECT_EQ(fix(R"(__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void k(global float *out, global const float4 *w, int n) {
  float4 sum = get_global_id(0);
  for (int i = 0; i < n; i++)
    sum += w[i];
  out[get_global_id(0)] = sum.x;
})",
                "force: true"),
            R"(__attribute__((reqd_work_group_size(64, 1, 1)))
kernel void k(global float *out, global const float4 *w, int n) {
  local float4 w_tile[256];
  float4 sum = get_global_id(0);
  for (int tile_start = 0, tile_end; tile_start < n; tile_start = tile_end) {
    tile_end = n - tile_start > 256 ? tile_start + 256 : n;
    for (int k2 = get_local_id(0); k2 < tile_end - tile_start; k2 += get_local_size(0)) {
      const int i = tile_start + k2;
      w_tile[k2] = w[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = tile_start; i < tile_end; i++)
      sum += w_tile[i - tile_start];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = sum.x;
})");
}

TEST(BroadcastUniform, TilesAnyCountedLoop) {
  EXPECT_TRUE(rewrites(wholeGroupKernel(R"(
  for (int i = -n; i <= n; i += 3) h = h * 31 + w[i + 20];
  size_t j;
  for (j = m; j < n * m; j++) { if (h & w[j]) continue; h += w[j] + 1; }
  #pragma unroll 2
  for (uint i = 0; i < n; i++) { const uint at = w[i]; h = h * 3 + w[at] + vload2(i, w).y; })"),
                       Forced));
}

TEST(BroadcastUniform, SharesANestWithRowsOfUnknownLength) {
  const std::string source = wholeGroupKernel(R"(
  for (int r = 0; r < m; r++) {
    global const uint *row = w + r * n;
    for (int i = 0; i < n; i++) h = h * 31 + row[i];
  })");
  EXPECT_THAT(fix(source, Forced), HasSubstr("if (n > 0 && n <= 16)"));
  EXPECT_TRUE(rewrites(source, Forced));
}

TEST(BroadcastUniform, PadsRowsThatAPrivateArrayBounds) {
  const std::string source = wholeGroupKernel(R"(
  uint x[12] = {id, 3};
  for (int r = 0; r < n; r++)
    for (int i = 0; i < m; i++) h = h * 31 + (x[i] ^ w[r * m + i]);)");
  EXPECT_THAT(fix(source, Forced), HasSubstr("w_tile[(r - tile_start) * 12 + i]"));
  EXPECT_TRUE(rewrites(source, Forced));
}

TEST(BroadcastUniform, LoadsOnceWhatALoopRepeats) {
  EXPECT_TRUE(rewrites(wholeGroupKernel(R"(
  for (int r = 0; r < n; r++)
    for (int y = 0; y < 3; y++)
      for (int x = 1; x < 5; x++) h = h * 31 + w[y * 8 + x] + w[n - 1];)"),
                       Forced));
}

TEST(BroadcastUniform, SharesStraightLineLoadsBehindOneBarrier) {
  const std::string source = wholeGroupKernel(R"(
  const uint first = w[get_group_id(0)];
  h += w[first];
  out[id] = h * w[n];
  h = out[id];)");
  const std::string fixed = fix(source, Forced);
  EXPECT_EQ(fixed.find("barrier("), fixed.rfind("barrier("));
  EXPECT_THAT(fixed, HasSubstr("out[id] = h * w_shared3;"));
  EXPECT_TRUE(rewrites(source, Forced));
}

TEST(BroadcastUniform, WritesOutAMacroThatHidesTheLoop) {
  EXPECT_TRUE(rewrites(wholeGroupKernel("  EACH(i) h = h * 3 + AT(i);",
                                        "#define EACH(i) for (int i = 0; i < n; i++)\n"
                                        "#define AT(i) w[(i) + 1]"),
                       Forced));
}

TEST(BroadcastUniform, KeepsABoundFromTheBuildOptionsIfItIsAConstant) {
  const std::string flags = "// flags: -DN=4\n// flags: -DN=50\n// flags: -DN=1<<5\n";
  const std::string kernel = wholeGroupKernel("  for (int i = 0; i < N; i++) h = h * 3 + w[i];");
  EXPECT_THAT(check(flags + kernel, Forced), RefusedBecause("something other than a constant"));
  EXPECT_TRUE(rewrites(flags + "enum { N_is_constant = N };\n" + kernel, Forced));
}

TEST(BroadcastUniform, KeepsReturningItemsAlive) {
  const std::string source = kernelWith(R"(
  if (id >= n) // Past the end.
    return;
  const uint x = in[id], y = 100 / (n - id), z = 7;
  uint h = x;
  h += y;
  if (x % 5 == 0) { return; }
  for (int i = 0; i < count; i++) h = h * z + w[i];
  out[id] = h;)");
  EXPECT_THAT(fix(source, Forced), HasSubstr("// Past the end.\n  bool active = id < n;"));
  EXPECT_TRUE(rewrites(source, Forced));
}

TEST(BroadcastUniform, KeepsItemsOutsideABranchAlive) {
  EXPECT_TRUE(rewrites(kernelWith(R"(
  if (id < n) {
    uint h = in[id];
    for (int i = 0; i < count; i++) h = h * 31 + w[i];
    out[id] = h;
  }
  out[id] += 1;)"),
                       Forced));
  EXPECT_TRUE(rewrites(kernelWith(R"(
  uint h = id;
  if (id < n)
    for (int i = 0; i < count; i++) h = h * 31 + w[i];
  out[id] = h;)"),
                       Forced));
}

TEST(BroadcastUniform, KeepsIdleItemsAliveForALoadAheadOfTheLoop) {
  EXPECT_TRUE(rewrites(wholeGroupKernel(R"(
  if (id % 3) {
    for (int i = 0; i < n; i++) { h = h * 31 + w[w[m]]; const uint again = w[m]; h += again; }
    h += 5;
  })"),
                       Forced));
}

TEST(BroadcastUniform, RunsAShortLoopAsItWasWritten) {
  const char *settings = "{tile-bytes: 64, broadcast-min-loads: 20}";
  const std::string source = kernelWith(R"(
  if (id >= n) return;
  uint h = in[id];
  for (int i = 0; i < count; i++) h = h * 31 + w[i];
  out[id] = h;)");
  EXPECT_THAT(fix(source, settings), HasSubstr("if (count >= 20) {\n    if (local_id == 0)"));
  EXPECT_THAT(fix(source, settings), HasSubstr("#pragma unroll 32"));
  EXPECT_TRUE(rewrites(source, settings));
}

TEST(BroadcastUniform, MindsCodeAfterTheLoopInOtherBuilds) {
  const std::string loop = "for (int i = 0; i < count; i++) h = h * 31 + w[i];";
  const std::string store = "\n#ifdef STORE\n out[id] = h;\n#endif";
  for (const std::string &body : {"if (id >= n) return;" + loop, "if (id < n) {" + loop + "h++; }"})
    EXPECT_THAT(check(kernelWith("uint h = 1; " + body + store), Forced),
                RefusedBecause("in the build with -DSTORE"));
}

TEST(BroadcastUniform, RefusesALoopThatLeavesEarly) {
  EXPECT_THAT(checkLoop("for (int i = 0; i < n; i++) { h += w[i]; if (h > 9) break; }"),
              RefusedBecause("can leave early"));
}

TEST(BroadcastUniform, RefusesALoadThatAnIterationCanSkip) {
  EXPECT_THAT(checkLoop("for (int i = 0; i < n; i++) { if (h & 1) continue; h += w[i]; }"),
              RefusedBecause("can skip the load"));
  EXPECT_THAT(checkLoop("for (int i = 0; i < n; i++) if (h & 1) h += w[i];"), FixesNothing());
}

TEST(BroadcastUniform, RefusesWhenAStoreMayAlias) {
  const std::string loop = "for (int i = 0; i < n; i++) put(out + id, w[i]);";
  const std::string source =
      wholeGroupKernel(loop, "void put(global uint *p, uint v) { *p += v; }");
  EXPECT_THAT(check(source, Forced), RefusedBecause("declare 'w' restrict"));
  std::string promised = source;
  promised.replace(promised.find("*w"), 2, "*restrict w");
  EXPECT_THAT(fix(promised, Forced), HasSubstr("put(out + id, w_tile["));
}

TEST(BroadcastUniform, DoesNotLoadAcrossABarrierThatOrdersAStore) {
  EXPECT_THAT(fix(wholeGroupKernel("for (int i = 0; i < n; i++) {"
                                   "barrier(CLK_GLOBAL_MEM_FENCE); h += w[i]; }"),
                  Forced),
              Not(HasSubstr("w_tile")));
}

TEST(BroadcastUniform, RefusesWhereItemsDisagreeOnTheTripCount) {
  EXPECT_THAT(checkLoop("for (int i = 0; i < id; i++) h += w[i];"),
              RefusedBecause("work-items disagree on 'id'"));
}

TEST(BroadcastUniform, RefusesALoopThatASwitchJumpsInto) {
  EXPECT_THAT(fix(wholeGroupKernel("int i = 2; switch (m) { case 0:;"
                                   "for (i = 0; i < n; i++) { h += w[i]; case 3: h++; } }"),
                  Forced),
              Not(HasSubstr("w_tile")));
}

TEST(BroadcastUniform, RefusesUnderABranchWithAnElse) {
  EXPECT_THAT(checkLoop("if (id & 1) { for (int i = 0; i < n; i++) h += w[i]; } else h = 0;"),
              RefusedBecause("only some work-items get here"));
}

TEST(BroadcastUniform, RefusesWhenIdleItemsLackTheBound) {
  EXPECT_THAT(checkLoop("if (id >= n) return; int end = 60 / m;"
                        "for (int i = 0; i < end; i++) h += w[i];"),
              RefusedBecause("idle work-items would need 'end'"));
}

TEST(BroadcastUniform, RefusesWhenAnotherBuildMayReturnEarly) {
  EXPECT_THAT(checkLoop("#ifdef CLIP\nif (id >= n) return;\n#endif\n"
                        "for (int i = 0; i < n; i++) h += w[i];"),
              RefusedBecause("in the build with -DCLIP"));
}

TEST(BroadcastUniform, RefusesAnElementTypeFromTheBuildOptions) {
  EXPECT_THAT(check("kernel void k(global T *out, global T *w, int n) { T s = get_global_id(0);"
                    "for (int i = 0; i < n; i++) s += w[i]; out[get_global_id(0)] = s; }",
                    "", {"-DT=float"}),
              RefusedBecause("depends on build options"));
}

TEST(BroadcastUniform, RefusesWithoutRoomOrInACalledKernel) {
  const std::string kernel =
      "kernel void k(global int *w, int n, local int *scratch) { int s = 0;"
      "for (int i = 0; i < n; i++) s += w[i]; scratch[get_local_id(0)] = s; }";
  EXPECT_THAT(check(kernel), RefusedBecause("local-argument-bytes"));
  EXPECT_THAT(check(kernel, "local-argument-bytes: 32760"), RefusedBecause("are free"));
  EXPECT_THAT(fix(kernel, "local-argument-bytes: 32000"), HasSubstr("w_tile[128]"));
  EXPECT_THAT(check(kernel + "kernel void o(global int *w, local int *s) { k(w, 1, s); }",
                    "local-argument-bytes: 0"),
              RefusedBecause("is called by 'o'"));
}

TEST(BroadcastUniform, LeavesLoopsThatWouldNotGain) {
  EXPECT_THAT(checkLoop("for (int i = 0; i < 24; i++) h = h * 3 + w[i];", ""), FindsNothing());
  EXPECT_THAT(checkLoop("for (int i = 0; i < n; i++) h += w[i] * out[id + i];", ""),
              FindsNothing());
  EXPECT_THAT(checkLoop("for (int i = 0; i < n; i++) h = h * 3 + w[m];", ""), FindsNothing());
  EXPECT_THAT(checkLoop("for (int i = 0; i < n; i++) { h += w[i];"
                        "for (int j = 0; j < 64; j++) h ^= h * 5; }",
                        ""),
              FindsNothing());
  EXPECT_THAT(checkLoop("for (int i = 0; i < n; i++) h += w[i];", "extends: no-local"),
              FindsNothing());
}

} // namespace
} // namespace unspill::test
