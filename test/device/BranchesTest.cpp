// `verify` passes no branch of a rewrite that it did not run.
#include "Workspace.h"

namespace unspill::test {
namespace {

using Branches = Workspace;

std::string kernelWith(const std::string &statements, const std::string &helpers = "") {
  return helpers +
         "kernel void k(global int *in, global int *out, int n) {\n"
         "  int i = get_global_id(0), sum = 1;\n  " +
         statements + "\n  out[i] = sum;\n}\n";
}

const std::string loop = "for (int p = 0; p < n; p++) sum += in[p];";
const std::string backwards = "for (int p = n - 1; p >= 0; p--) sum += in[p];";
const std::string wrong = replaced(backwards, ">= 0", "> 0");

std::string guarded(const std::string &condition, const std::string &fastPath) {
  return "if (" + condition + ") { " + fastPath + " } else { " + loop + " }";
}

TEST_F(Branches, ADerivedLaunchReachesAnAddedBranch) {
  // The buffer is too short for 256 trips, so the derived launch needs a longer one.
  state(kernelWith(loop));
  EXPECT_THAT(verifyAgainst(kernelWith(guarded("n >= 256", backwards))),
              Exits(0, testing::ContainsRegex("passed .*derived with n = 2[0-9][0-9]")));
  EXPECT_THAT(verifyAgainst(kernelWith(guarded("n >= 256", wrong))),
              Exits(1, testing::ContainsRegex("failed .*derived with n = ")));
}

TEST_F(Branches, ARecordedLaunchCanBeDerivedFrom) {
  record("plain", kernelWith(loop));
  EXPECT_THAT(verifyAgainst(kernelWith(guarded("n >= 300", wrong))),
              Exits(1, HasSubstr("derived with n = ")));
}

TEST_F(Branches, ADerivedLaunchReachesAnotherGroupSize) {
  state(kernelWith(loop));
  EXPECT_THAT(verifyAgainst(kernelWith(guarded("get_local_size(0) <= 16", wrong))),
              Exits(1, HasSubstr("local 16, derived with another group size")));
}

TEST_F(Branches, ADerivedLaunchReachesAnOffset) {
  state(kernelWith(loop));
  EXPECT_THAT(verifyAgainst(kernelWith(guarded("get_global_offset(0) != 0", wrong))),
              Exits(1, HasSubstr("offset 1, derived with an offset")));
}

TEST_F(Branches, AFallbackIsRunWhereItCanBe) {
  state(kernelWith(loop + " sum += n;"));
  EXPECT_THAT(verifyAgainst(kernelWith(guarded("n < 8", backwards + " sum += n;"))),
              Exits(1, HasSubstr("derived with n = ")));
}

TEST_F(Branches, NoLaunchIsDerivedOnWhichTheOriginalHasAFault) {
  const std::string small = "int w[4] = {0}; w[n] = 1; sum += w[3]; ";
  state(kernelWith(small + loop));
  EXPECT_THAT(verifyAgainst(kernelWith(small + guarded("n >= 256", backwards))),
              Exits(2, HasSubstr("not run: no launch took the branch where 'n >= 256' is true")));
}

TEST_F(Branches, EveryKindOfBranchMustRun) {
  state(kernelWith(loop));
  for (const auto &[added, condition] :
       {std::pair{"if (in[0] < 0) return;", "'in[0] < 0' is true"},
        {"if (in[0] >= 0) { out[i] = sum; return; } sum = 0;", "'in[0] >= 0' is false"},
        {"sum = in[0] < 0 ? sum + 1 : sum;", "'in[0] < 0' is true"},
        {"while (in[0] < 0 && sum < 0) sum++;", "sum < 0' is true"},
        {"switch (in[0]) { case -1: sum++; break; }", "'in[0]' is -1"}})
    EXPECT_THAT(verifyAgainst(kernelWith(loop + added), {"--no-oclgrind"}),
                Exits(2, HasSubstr(condition)))
        << added;
}

TEST_F(Branches, OnlyWhatChangedMustRun) {
  const std::string rare = "if (in[0] < 0) sum = 5;";
  state(kernelWith(loop + rare));
  EXPECT_THAT(verifyAgainst(kernelWith(backwards + rare)), Exits(0, HasSubstr("1 passed")));
  EXPECT_THAT(verifyAgainst(kernelWith(loop + replaced(rare, "5", "6"))),
              Exits(2, HasSubstr("'in[0] < 0' is true")));
}

TEST_F(Branches, OneCopyOfAnUnrolledBranchStandsForAll) {
  state(kernelWith("for (int d = -1; d < 2; d += 2) if (i + d < 0) sum += d;"));
  EXPECT_THAT(verifyAgainst(kernelWith("if (i - 1 < 0) sum += -1; if (i + 1 < 0) sum += 1;")),
              Exits(0, HasSubstr("1 of 2 rewritten branches ran")));
}

TEST_F(Branches, AGuardOnABuildOptionMustHoldInSomeBuild) {
  state(kernelWith(loop));
  const std::string rewrite = kernelWith(guarded("N == 20", backwards));
  EXPECT_THAT(verifyAgainst(rewrite, {"--no-oclgrind", "--", "-DN=8"}),
              Exits(2, HasSubstr("no launch took the branch")));
  folder.write(".unspill.yaml",
               folder.read(".unspill.yaml") + "programs: {files: k.cl, builds: [-DN=8, -DN=20]}");
  EXPECT_THAT(verifyAgainst(rewrite, {"--no-oclgrind"}), Exits(0, HasSubstr("1 passed")));
}

TEST_F(Branches, AreFollowedIntoHeadersAndThroughMacros) {
  auto header = [](const std::string &statements) {
    return "int one(void);\r\nint total(global int *in, int n) {\r\n  int sum = one();\r\n  " +
           statements + "\r\n  return sum;\r\n}\r\nint one(void) { return 1; }\r\n";
  };
  state("");
  const std::string kernel =
      kernelWith("sum = TOTAL;", "#include \"total.h\"\n#define TOTAL total(in, n)\n"
                                 "int unused(global int *in) { return total(in, 1); }\n");
  for (const std::string tree : {"a/", "right/", "wrong/"})
    folder.write(tree + "k.cl", kernel);
  folder.write("a/total.h", header(loop));
  folder.write("right/total.h", header(guarded("n >= 32", backwards)));
  folder.write("wrong/total.h", header(guarded("n >= 32", wrong)));
  EXPECT_THAT(unspill({"verify", "a", "right"}), Exits(0, HasSubstr("derived with n = ")));
  EXPECT_THAT(unspill({"verify", "a", "wrong"}), Exits(1, HasSubstr("derived with n = ")));
}

TEST_F(Branches, FixWritesOnlyABranchThatRan) {
  const std::string kernel = kernelWith("sum = abs(n);");
  state(kernel);
  folder.write(".unspill.yaml", folder.read(".unspill.yaml") + R"yaml(only: [fork]
custom-rules:
- name: fork
  message: found
  match: callExpr(callee(functionDecl(hasName("abs"))))
  replace: '(n >= 256 ? n + 0 : n)'
)yaml");
  EXPECT_THAT(unspill({"fix", "--verify", "--no-oclgrind", "k.cl"}),
              Exits(0, HasSubstr("k: not run")));
  EXPECT_EQ(folder.read("k.cl"), kernel);
  EXPECT_THAT(unspill({"fix", "--verify", "k.cl"}), Exits(0, HasSubstr("derived with n = ")));
  EXPECT_THAT(folder.read("k.cl"), HasSubstr("n >= 256"));
}

} // namespace
} // namespace unspill::test
