#include "analysis/uniformity/Uniformity.h"

#include <gtest/gtest.h>

namespace unspill {
namespace {

/// For each call of `probe`, in order: the dimensions in which its argument varies, as a digit, and
/// a '?' if only part of the group gets there.
std::string probe(const std::string &body, const std::string &helpers = "") {
  Program program;
  program.pieces.push_back({"kernel.cl", "void probe(int);\n" + helpers +
                                             "kernel void k(global int *in, int n) {"
                                             "int id = get_global_id(0);" +
                                             body + "}"});
  program.builds = {{}};
  const auto unit = parseProgram(program);
  EXPECT_TRUE(unit->errors().empty());
  std::string result;
  for (const clang::FunctionDecl *function : unit->functions()) {
    const Uniformity uniformity(*unit, *function, {}, Purpose::Proof);
    forEach<clang::CallExpr>(function->getBody(), [&](const clang::CallExpr *call) {
      if (call->getDirectCallee()->getName() == "probe")
        result += std::to_string(uniformity.variation(call->getArg(0))) +
                  (uniformity.isReachedByAll(call) ? "" : "?");
    });
  }
  return result;
}

TEST(Uniformity, FollowsDataPerDimension) {
  EXPECT_EQ(probe("probe(n + get_group_id(0)); probe(id); probe(get_local_id(1) + id);"
                  "probe(in[n]); probe(in[get_global_id(2)]); probe(get_local_id(n));"),
            "013047");
}

TEST(Uniformity, ForgetsAnOverwrittenValue) {
  EXPECT_EQ(probe("int i = id; probe(i); for (i = 0; i < n; i++) probe(i); probe(i);"), "100");
}

TEST(Uniformity, VariesAfterADivergentBranch) {
  EXPECT_EQ(probe("int a = 0, b = 0; if (id) { a = 1; probe(a); } if (n) b = 1;"
                  "probe(a); probe(b);"),
            "0?10");
  EXPECT_EQ(probe("int a = 0; id && (a = 1); probe(a); probe(id ? 1 : 2);"), "11");
  EXPECT_EQ(probe("int a = 0; switch (id) { case 0: a = 1; case 1: probe(a); } probe(n);"), "1?0");
}

TEST(Uniformity, StaysUniformAfterAnEarlyReturn) {
  EXPECT_EQ(probe("if (id >= n || id < 2) return; for (int i = 0; i < n; i++) probe(i);"), "0?");
}

TEST(Uniformity, VariesAfterALoopThatItemsLeaveApart) {
  EXPECT_EQ(probe("int i = 0; for (; i < n; i++) { probe(i); if (in[i] == id) break; } probe(i);"),
            "0?1");
  EXPECT_EQ(probe("int i = 0; while (i < id) probe(i++); probe(i);"), "0?1");
}

TEST(Uniformity, SeesPathsMeetBeforeTheyAllDo) {
  EXPECT_EQ(probe("for (int i = 0; i < n; i++) { int a = 0;"
                  "if (id) { a = 1; if (in[i]) break; } probe(a); probe(i); }"),
            "1?0?");
}

TEST(Uniformity, FollowsGoto) {
  EXPECT_EQ(probe("int a = 0; if (id) goto skip; a = 1; probe(a); skip: probe(a);"), "0?1");
  EXPECT_EQ(probe("int a = 0; again: a++; if (a < id) goto again; probe(a);"), "1");
  EXPECT_EQ(probe("int a = 0; again: a++; if (a < n) goto again; probe(a);"), "0");
}

TEST(Uniformity, FollowsPointersAndAggregates) {
  EXPECT_EQ(probe("int a = 0, b = 0, *p = &a; *p = id; probe(a); probe(b);"), "10");
  EXPECT_EQ(probe("int w[2] = {0, 0}; probe(w[n]); w[id & 1] = 1; probe(w[0]);"), "01");
  EXPECT_EQ(probe("int2 v = 0; v.x = id; v.y = 0; probe(v.x);"), "1");
  EXPECT_EQ(probe("float c; sincos((float)id, &c); probe(c);"), "1");
}

TEST(Uniformity, FollowsHelpers) {
  EXPECT_EQ(probe("int a = 0, b = 0; set(&a, n); if (id) set(&b, 1); probe(a); probe(b);"
                  "probe(row());",
                  "void set(int *p, int v) { *p = v; } int row() { return get_local_id(1); }"),
            "012");
}

TEST(Uniformity, TakesAHelpersParametersFromItsCallers) {
  const char *helper = "void f(int a, int b) { probe(a); probe(b); }";
  EXPECT_EQ(probe("f(n, 1); f(2, id);", helper), "01");
  EXPECT_EQ(probe("if (id) f(n, 1);", helper), "0?0?");
  EXPECT_EQ(probe("", helper), "7?7?");
}

TEST(Uniformity, DistrustsAtomicsAndVolatile) {
  EXPECT_EQ(probe("probe(atomic_inc(in)); probe(*(volatile global int *)in);"), "77");
}

} // namespace
} // namespace unspill
