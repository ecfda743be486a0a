#include "cli/Cli.h"

namespace unspill::test {
namespace {

namespace fs = std::filesystem;

TEST_F(Cli, CheckReportsAndChangesNothing) {
  project.write("k.cl", kernel);
  Exit check = unspill({"check", "k.cl"});
  EXPECT_THAT(check, Exits(1));
  EXPECT_THAT(check.out,
              testing::ContainsRegex("^k.cl:2:[0-9]+: warning: .*unspill-work-group-size"));
  EXPECT_THAT(check.out, HasSubstr("    2 | kernel void scale(global float *x) {\n      | "));
  EXPECT_EQ(check.err, "1 file, 1 finding: 1 fixable, 0 refused, 0 failed\n");
  EXPECT_EQ(project.read("k.cl"), kernel);
}

TEST_F(Cli, FixReachesAFixedPoint) {
  project.write("k.cl", kernel);
  EXPECT_EQ(unspill({"fix", "."}).err, "1 file, 1 finding: 1 fixed, 0 refused, 0 failed\n");
  EXPECT_THAT(project.read("k.cl"), HasSubstr(attribute));
  EXPECT_THAT(unspill({"check", "."}), Exits(0));
  fs::file_time_type written = fs::last_write_time(project.path() / "k.cl");
  EXPECT_THAT(unspill({"fix", "."}), Exits(0));
  EXPECT_EQ(fs::last_write_time(project.path() / "k.cl"), written);
}

TEST_F(Cli, ARefusalIsARemarkAndPassesTheCheck) {
  project.write("k.cl", "void keep(float *);\n"
                        "kernel void k(global float *x) { float w[64]; keep(w); *x = w[3]; }\n");
  Exit check = unspill({"check", "--only", "scalarize-array", "k.cl"});
  EXPECT_THAT(check, Exits(0));
  EXPECT_THAT(check.out, testing::AllOf(HasSubstr(": remark: "), HasSubstr(": note: ")));
  EXPECT_THAT(check.err, HasSubstr("0 fixable, 1 refused"));
  Exit quiet = unspill({"check", "-q", "--only", "scalarize-array", "k.cl"});
  EXPECT_EQ(quiet.out + quiet.err, "");
}

TEST_F(Cli, PassesBuildOptionsOn) {
  project.write("include/type.h", "typedef T real;\n");
  project.write("k.cl", "#include <type.h>\nkernel void k(global real *x) { *x = 1; }\n");
  EXPECT_THAT(unspill({"check", "k.cl", "--", "-I", "include", "-DT=float"}), Exits(1));
  EXPECT_THAT(unspill({"check", "k.cl", "-DT=float"}), FailsSaying("go last, after '--'"));
}

TEST_F(Cli, OptionsOverrideTheRulesFile) {
  project.write("k.cl", kernel + "kernel void other(global int *x) { *x = 1; }\n");
  EXPECT_THAT(unspill({"fix", "--work-group-size", "other=8,4", "--work-group-size=32", "k.cl"}),
              Exits(0));
  EXPECT_THAT(project.read("k.cl"), testing::ContainsRegex("32, 1, 1.*scale.*8, 4, 1.*other"));
  EXPECT_THAT(unspill({"check", "--only=group-index", "--work-group-size", "othr=8", "k.cl"}).err,
              HasSubstr("no input has a kernel named 'othr'; did you mean 'other'?"));
}

TEST_F(Cli, EachFileGetsTheNearestRules) {
  project.write("a.cl", kernel);
  project.write("sub/.unspill.yaml", "{force: true, work-group-size: 16}");
  project.write("sub/deep/b.cl", kernel);
  project.write("broken/.unspill.yaml", "forse: true");
  project.write("broken/c.cl", kernel);
  project.write("broken/d.cl", kernel);
  Exit fix = unspill({"fix", "-q", "."});
  EXPECT_THAT(fix, Exits(2));
  EXPECT_THAT(fix.err, testing::StartsWith("broken/.unspill.yaml:1:1: error: unknown key 'forse'"));
  EXPECT_EQ(llvm::StringRef(fix.err).count("error"), 1U);
  EXPECT_THAT(project.read("a.cl"), HasSubstr(attribute));
  EXPECT_THAT(project.read("sub/deep/b.cl"), HasSubstr("(16, 1, 1)"));
  EXPECT_EQ(project.read("broken/c.cl"), kernel);
}

TEST_F(Cli, SkipsExcludedAndHiddenPaths) {
  project.write(".unspill.yaml", fixable + "exclude: [vendor]\n");
  for (const char *name : {"a.cl", "b.opencl", "a_old.cl", "vendor/v.cl", ".git/g.cl", "notes.txt"})
    project.write(name, kernel);
  EXPECT_THAT(unspill({"check", "--exclude", "*_old.cl", ".", "vendor/v.cl"}).err,
              HasSubstr("2 files, 2 findings"));
}

TEST_F(Cli, AFileWithTwoNamesIsOneFile) {
  project.write("real/k.cl", kernel);
  fs::create_symlink("real/k.cl", project.path() / "link.cl");
  fs::create_directory_symlink(".", project.path() / "loop");
  fs::permissions(project.path() / "real/k.cl", fs::perms(0750));
  EXPECT_THAT(unspill({"fix", "link.cl", ".", "real/../real/k.cl"}).err,
              HasSubstr("1 file, 1 finding: 1 fixed"));
  EXPECT_TRUE(fs::is_symlink(project.path() / "link.cl"));
  EXPECT_THAT(project.read("real/k.cl"), HasSubstr(attribute));
  EXPECT_EQ(fs::status(project.path() / "real/k.cl").permissions(), fs::perms(0750));
}

TEST_F(Cli, OutputIsTheSameForAnyNumberOfJobs) {
  for (int i = 0; i < 12; ++i)
    project.write("k" + std::to_string(i) + ".cl", std::string(i % 3 * 20000UL, '\n') + kernel);
  Exit one = unspill({"check", "-j1", "."});
  EXPECT_THAT(one.err, HasSubstr("12 fixable"));
  EXPECT_EQ(unspill({"check", "-j", "5", "."}).out, one.out);
}

TEST_F(Cli, OutputDirMirrorsTheInputs) {
  project.write("src/a/k.cl", kernel);
  project.write("src/b/k.cl", "void helper(void) {}\n");
  EXPECT_THAT(unspill({"fix", "--output-dir", "src/out", "src/"}), Exits(0));
  EXPECT_THAT(unspill({"fix", "--output-dir", "src/out", "src"}).err, HasSubstr("2 files"));
  EXPECT_THAT(project.read("src/out/a/k.cl"), HasSubstr(attribute));
  EXPECT_EQ(project.read("src/out/b/k.cl"), project.read("src/b/k.cl"));
  EXPECT_THAT(unspill({"fix", "--output-dir", "two", "src/a/k.cl", "src/b/k.cl"}), Exits(0));
  EXPECT_EQ(project.read("two/a/k.cl"), project.read("src/out/a/k.cl"));
  EXPECT_THAT(unspill({"fix", "--output-dir", "src/a", "src/a"}), FailsSaying("would overwrite"));
  EXPECT_EQ(project.read("src/a/k.cl"), kernel);
}

TEST_F(Cli, FiltersStandardInput) {
  project.write("buffer", "#include \"beside.h\"\n" + kernel);
  project.write("sub/beside.h", "\n");
  project.write("sub/k.cl", "saved long ago");
  Exit fix = shell("unspill fix --stdin-name sub/k.cl - < buffer");
  EXPECT_THAT(fix, Exits(0));
  EXPECT_THAT(fix.out, testing::AllOf(testing::StartsWith("#include"), HasSubstr(attribute)));
  EXPECT_EQ(project.read("sub/k.cl"), "saved long ago");

  Exit broken = shell("printf 'kernel void k( {' | unspill fix -");
  EXPECT_THAT(broken, FailsSaying("<stdin>:1:"));
  EXPECT_EQ(broken.out, "kernel void k( {");
  EXPECT_EQ(shell("unspill fix --exclude '*.cl' --stdin-name sub/k.cl - < buffer").out,
            project.read("buffer"));
}

TEST_F(Cli, ColoursOnlyATerminal) {
  project.write("k.cl", kernel);
  const std::string onTerminal = "TERM=xterm script -qec 'unspill check k.cl' /dev/null";
  EXPECT_THAT(shell("NO_COLOR= " + onTerminal).out, HasSubstr("\033[1;35mwarning"));
  EXPECT_THAT(shell("NO_COLOR=1 " + onTerminal).out, Not(HasSubstr("\033[1")));
  EXPECT_THAT(unspill({"check", "k.cl"}).out, Not(HasSubstr("\033")));
  EXPECT_THAT(unspill({"check", "--color=always", "k.cl"}).out, HasSubstr("\033"));
}

TEST_F(Cli, SpellsOutControlCharactersOfTheSource) {
  project.write("k.cl", "kernel void k(global int *x) { *x = 1; } // \033[2J caf\xE9\n");
  EXPECT_THAT(unspill({"check", "k.cl"}).out, HasSubstr("// <1B>[2J caf<E9>\n"));
}

TEST_F(Cli, RulesShowsWhatIsInForce) {
  project.write(".unspill.yaml", fixable + "overrides: [{files: a.cl, kernels: k, block-size: 5}]");
  std::string all = unspill({"rules", "--target", "nvidia", "--set", "tile-bytes=128"}).out;
  for (const char *text : {"Rules file: .unspill.yaml", "group-index (off)", "local-bytes: 49120",
                           "tile-bytes: 128", "work-group-size: [64, 1, 1]"})
    EXPECT_THAT(all, HasSubstr(text));
  EXPECT_THAT(unspill({"rules", "block-size", "--file", "a.cl", "--kernel", "k"}).out,
              HasSubstr("block-size: 5"));
  EXPECT_THAT(unspill({"rules", "stage-table"}).out, HasSubstr("__constant"));
  EXPECT_THAT(unspill({"rules", "stage"}), FailsSaying("did you mean 'stage-table'?"));
}

TEST_F(Cli, RulesShowsTheUsersOwn) {
  std::string rules = sourceDir / "rules/examples/square.yaml";
  EXPECT_THAT(unspill({"rules", "--rules", rules}).out, HasSubstr("is squared by a call"));
  EXPECT_THAT(unspill({"rules", "--rules", rules, "square"}).out, HasSubstr("match: callExpr("));
}

TEST_F(Cli, ExplainsMistakesOnTheCommandLine) {
  project.write("k.cl", kernel);
  EXPECT_THAT(unspill({"chek", "k.cl"}), FailsSaying("did you mean 'check'?"));
  EXPECT_THAT(unspill({"fix", "--forse", "k.cl"}), FailsSaying("did you mean '--force'?"));
  EXPECT_THAT(unspill({"fix", "--only", "scalarize", "k.cl"}), FailsSaying("'scalarize-array'?"));
  EXPECT_THAT(unspill({"fix", "--set", "tile=1", "k.cl"}), FailsSaying("'tile-bytes'?"));
  EXPECT_THAT(unspill({"fix", "--target", "intel", "k.cl"}), FailsSaying("one of amd, gpu"));
  EXPECT_THAT(unspill({"fix", "--work-group-size", "0", "k.cl"}), FailsSaying("at least 1"));
  EXPECT_THAT(unspill({"fix", "--rules", "gone.yaml", "k.cl"}),
              FailsSaying("cannot read the rules"));
  EXPECT_THAT(unspill({"fix", "-j", "many", "k.cl"}), FailsSaying("whole number"));
  EXPECT_THAT(unspill({"fix"}), FailsSaying("no input"));
  EXPECT_THAT(unspill({}), FailsSaying("Usage"));
  EXPECT_THAT(unspill({"fix", "--help"}).out, HasSubstr("Examples:"));
  EXPECT_EQ(project.read("k.cl"), kernel);
}

} // namespace
} // namespace unspill::test
