#include "Workspace.h"

namespace unspill::test {
namespace {

using Verify = Workspace;

const std::string unlaunched = "kernel void other(global int *p) { p[0] = 1; }\n";

TEST_F(Verify, PassesARightRewrite) {
  state(reverse);
  EXPECT_THAT(
      verifyAgainst(replaced(reverse, "get_local_size(0) - 1 - id", "id ^ 31")),
      Exits(0, HasSubstr("k.cl: k: passed (global 64, local 32): identical; clean on Oclgrind")));
}

TEST_F(Verify, NamesTheFirstWrongValue) {
  state(reverse, "int[64]=2 int[64]=0 int=3");
  EXPECT_THAT(verifyAgainst(replaced(reverse, "* n", "* n - (get_global_id(0) >= 40) * 7")),
              Exits(1, HasSubstr("int 40 of 'out' (argument 1) is -1, not 6")));
}

TEST_F(Verify, FindsAMissingBarrierThatTheDeviceHides) {
  // The barrier guards a load whose value is not used, so only Oclgrind can see it go.
  std::string kernel = replaced(reverse, "* n", "* 0 + n");
  state(kernel);
  std::string racy = replaced(kernel, "barrier(CLK_LOCAL_MEM_FENCE);", "");
  EXPECT_THAT(verifyAgainst(racy), Exits(1, HasSubstr("data race at local memory (k.cl:")));
  EXPECT_EQ(verifyAgainst(racy, {"--no-oclgrind"}).status, 0);
}

TEST_F(Verify, FindsALoadOutOfBounds) {
  state(reverse);
  EXPECT_THAT(verifyAgainst(replaced(reverse, "* n", "* n + in[get_global_id(0) + 1] * 0")),
              Exits(1, HasSubstr("Oclgrind: invalid read of size 4 at global memory (k.cl:7)")));
}

TEST_F(Verify, FindsADivergentBarrier) {
  state(reverse);
  EXPECT_THAT(verifyAgainst(replaced(
                  reverse, "barrier(CLK_LOCAL_MEM_FENCE);",
                  "if (id < 16) barrier(CLK_LOCAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE);")),
              Exits(1, HasSubstr("divergence")));
}

TEST_F(Verify, FailsARewriteThatDoesNotLaunchOrBuild) {
  state(reverse);
  EXPECT_THAT(
      verifyAgainst(replaced(reverse, "kernel void",
                             "kernel __attribute__((reqd_work_group_size(16, 1, 1))) void")),
      Exits(1, HasSubstr("CL_INVALID_WORK_GROUP_SIZE")));
  EXPECT_THAT(verifyAgainst(replaced(reverse, "* n", "* m")),
              Exits(1, HasSubstr("does not build")));
  EXPECT_THAT(verifyAgainst(replaced(reverse, "void k", "void renamed")),
              Exits(1, HasSubstr("CL_INVALID_KERNEL_NAME")));
}

TEST_F(Verify, DoesNotBlameARewriteForTheFaultsOfItsOriginal) {
  std::string sloppy = "kernel void k(global int *in, global int *out, int n) { out[0] = n; }";
  state(sloppy);
  EXPECT_THAT(verifyAgainst(replaced(sloppy, "= n", "= n + 0")),
              Exits(0, HasSubstr("as in the original: write-write data race")));
}

TEST_F(Verify, RecognisesAnOriginalThatDisagreesWithItself) {
  state("kernel void k(global long *out) { out[get_global_id(0)] = __builtin_readcyclecounter(); }",
        "long[64]=0");
  EXPECT_THAT(verifyAgainst(folder.read("k.cl")),
              Exits(2, AllOf(HasSubstr("disagrees with itself"), HasSubstr("0 passed"))));
}

TEST_F(Verify, NeverPassesAChangedKernelThatItDidNotRun) {
  state(reverse + unlaunched);
  EXPECT_THAT(verifyAgainst(reverse + replaced(unlaunched, "= 1", "= 2"), {"--no-oclgrind"}),
              Exits(2, HasSubstr("other: not run")));
  EXPECT_THAT(verifyAgainst(reverse + unlaunched, {"--no-oclgrind"}),
              Exits(0, Not(HasSubstr("other"))));
  folder.write(".unspill.yaml", "");
  EXPECT_THAT(verifyAgainst(reverse + unlaunched), Exits(2, HasSubstr("has a launch")));
}

TEST_F(Verify, SeesAChangeInAPrototypeOrAHelper) {
  std::string rest = "kernel void other(global int *p);\nint one(void) { return 1; }\n" +
                     replaced(unlaunched, "= 1", "= one()");
  state(reverse + rest);
  for (const std::string &changed :
       {replaced(rest, "p);", "p) __attribute__((reqd_work_group_size(2, 1, 1)));"),
        replaced(rest, "return 1", "return 2")})
    EXPECT_THAT(verifyAgainst(reverse + changed, {"--no-oclgrind"}),
                Exits(2, HasSubstr("other: not run")));
}

TEST_F(Verify, AllowsFloatsTheirToleranceBehindATypedef) {
  std::string kernel = "typedef float2 pair;\nkernel void k(global pair *p, float2 by) { "
                       "p[get_global_id(0)] *= by; }";
  state(kernel, "float2[64] float2=3,5");
  std::string close = replaced(kernel, "by;", "by * 1.000001f;");
  EXPECT_THAT(verifyAgainst(close, {"--no-oclgrind"}), Exits(0, HasSubstr("within tolerance")));
  EXPECT_THAT(verifyAgainst(close, {"--tolerance", "0"}), Exits(1, HasSubstr("float 0 of 'p'")));
}

std::string storing(const std::string &last) {
  return "kernel void k(global float *in, global float4 *out) {\n  int i = get_global_id(0);\n"
         "  out[i] = (float4)(1e4f + in[i], 1e4f + in[i + 1], 1e4f + in[i + 2], " +
         last + ");\n}\n";
}

TEST_F(Verify, FindsAWrongValueBesideMuchLargerOnes) {
  for (const auto &[right, wrong] : {std::pair{"0.01f * in[i]", "0.02f * in[i]"},
                                     {"as_float(i + 1)", "as_float(1000000 - i)"},
                                     {"as_float(0x3f800000 + i)", "as_float(0x3f800001 + i)"}}) {
    state(storing(right), "float[128] float4[64]=0");
    EXPECT_THAT(verifyAgainst(storing(wrong)), Exits(1, HasSubstr("float 3 of 'out'"))) << wrong;
  }
}

TEST_F(Verify, AllowsForAFusedOperationWhoseTermsCancel) {
  // Within one expression the compiler may fuse, and then gets the rounding error of the product.
  const std::string square = "volatile float square = in[i] * in[i]; out[i]";
  state(replaced(storing("in[i] * in[i] - square"), "out[i]", square), "float[128] float4[64]=0");
  EXPECT_THAT(verifyAgainst(replaced(storing("square - square"), "out[i]", square)),
              Exits(0, HasSubstr("passed")));
  // An error of the same size that fusing does not cause.
  EXPECT_THAT(verifyAgainst(replaced(storing("square * 1e-8f"), "out[i]", square)),
              Exits(1, HasSubstr("float 3 of 'out'")));
}

TEST_F(Verify, FindsAFaultBeyondOclgrindsLimitOnReports) {
  auto flooding = [](const std::string &value) {
    return "kernel void k(global int *in, global int *out, int n) {\n  local int seen;\n"
           "  for (int i = 0; i < 400; i++) {\n    seen = " +
           value + ";\n    barrier(CLK_LOCAL_MEM_FENCE);\n  }\n  out[get_global_id(0)] = n;\n}\n";
  };
  auto overreading = [](const std::string &kernel) {
    return replaced(kernel, "= n;", "= n + 0 * in[get_global_id(0) + 1];");
  };
  for (const char *value : {"1", "get_local_id(0)"}) {
    state(flooding(value));
    EXPECT_THAT(verifyAgainst(overreading(flooding(value))), Exits(1, HasSubstr("invalid read")));
  }
  // A new race could hide among these.
  EXPECT_THAT(verifyAgainst(flooding("get_local_id(0) + 0")),
              Exits(2, HasSubstr("so many faults")));
}

TEST_F(Verify, OneBadAccessOfTheOriginalExcusesNoOther) {
  state(replaced(reverse, "* n", "* n + 0 * in[64]"));
  EXPECT_THAT(verifyAgainst(replaced(reverse, "* n", "* n + 0 * in[64] + 0 * in[65]")),
              Exits(1, HasSubstr("invalid read")));
}

TEST_F(Verify, ALaunchThatChangesNothingPassesNothing) {
  state(reverse, "int[64]=0 int[64]=0 int=3");
  EXPECT_THAT(verifyAgainst(replaced(reverse, "* n", "* n * 2")),
              Exits(2, HasSubstr("changes no memory")));
}

TEST_F(Verify, UsesTheRewrittenHeaderAndLeavesTheRealOne) {
  state(reverse);
  std::string kernel = "#include \"inc/factor.h\"\n" + replaced(reverse, "* n", "* factor(n)");
  for (const std::string tree : {"a/", "b/"}) {
    folder.write(tree + "main.cl", kernel);
    folder.write(tree + "inc/factor.h",
                 "#include \"value.h\"\nint factor(int n) { return n + VALUE; }\n");
    folder.write(tree + "inc/value.h", tree == "a/" ? "#define VALUE 1\n" : "#define VALUE 2\n");
  }
  EXPECT_THAT(unspill({"verify", "a", "b"}), Exits(1, HasSubstr("a/main.cl: k: failed")));
  EXPECT_EQ(folder.read("a/inc/value.h"), "#define VALUE 1\n");
}

TEST_F(Verify, ComparesAnEditedFileWithItsRecordedVersion) {
  record("plain", reverse);
  folder.write("k.cl", replaced(reverse, "* n", "+ n"));
  EXPECT_THAT(unspill({"verify", "k.cl"}), Exits(1, HasSubstr("changed since it was recorded")));
}

TEST_F(Verify, SaysWhatIsWrongWithTheLaunchOrTheDevice) {
  state(reverse, "int[64] int[64]");
  EXPECT_THAT(verifyAgainst(reverse),
              Exits(2, HasSubstr("takes 3 arguments and the launch has 2")));
  state(reverse, "long=4096 int[64] int=1");
  EXPECT_THAT(verifyAgainst(reverse), Exits(2, HasSubstr("argument 0 ('in') needs a buffer")));
  EXPECT_THAT(verifyAgainst(reverse, {"--device", "abacus"}),
              Exits(2, HasSubstr("these are installed:")));
}

using FixVerify = Workspace;

TEST_F(FixVerify, WritesOnlyTheKernelsThatPassed) {
  state(reverse + unlaunched);
  EXPECT_THAT(unspill({"fix", "--verify", "--force", "--only", "work-group-size",
                       "--work-group-size", "32", "k.cl"}),
              Exits(0, AllOf(HasSubstr("k: passed"), HasSubstr("other: not run"),
                             Not(HasSubstr("no input has")))));
  EXPECT_THAT(folder.read("k.cl"),
              AllOf(HasSubstr("reqd_work_group_size(32"), testing::EndsWith("}\n" + unlaunched)));
}

TEST_F(FixVerify, WritesNothingThatIsSlowerOnAGpu) {
  // The rule makes the loop thousands of times as long, and changes no result.
  const std::string kernel = "kernel void k(global int *in, global int *out, int n) {\n"
                             "  volatile int spin = 0;\n  while (spin < abs(0))\n    spin++;\n"
                             "  out[get_global_id(0)] = n;\n}\n";
  state(kernel);
  folder.write(".unspill.yaml", folder.read(".unspill.yaml") + R"yaml(only: [slow]
custom-rules:
- {name: slow, message: found, match: 'callExpr(callee(functionDecl(hasName("abs"))))', replace: 2000}
)yaml");
  // Oclgrind's device counts as a GPU.
  EXPECT_THAT(folder.run({"oclgrind", unspillPath, "fix", "--verify", "--no-oclgrind", "k.cl"}),
              Exits(0, HasSubstr("k: slower")));
  EXPECT_EQ(folder.read("k.cl"), kernel);
  EXPECT_THAT(unspill({"fix", "--verify", "--no-oclgrind", "--device", "pocl", "k.cl"}),
              Exits(0, HasSubstr("k: passed")));
  EXPECT_THAT(folder.read("k.cl"), HasSubstr("2000"));
}

TEST_F(FixVerify, LeavesAKernelWhoseRewriteFails) {
  state(reverse);
  EXPECT_THAT(unspill({"fix", "--verify", "--force", "--only", "work-group-size",
                       "--work-group-size", "16", "k.cl"}),
              Exits(1, HasSubstr("CL_INVALID_WORK_GROUP_SIZE")));
  EXPECT_EQ(folder.read("k.cl"), reverse);
}

} // namespace
} // namespace unspill::test
