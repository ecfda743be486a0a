#include "support/Fixture.h"

using testing::HasSubstr;
using testing::Not;

namespace unspill::test {
namespace {

/// The rule is a stand-in that makes a small edit: `abs(x)` becomes `x`.
class Repository : public testing::Test {
protected:
  Repository() { rules(""); }

  void rules(const std::string &yaml, const std::string &replacement = "${x}") {
    scratch.write(".unspill.yaml", yaml + R"yaml(
only: [plain]
custom-rules:
- name: plain
  message: found
  match: callExpr(callee(functionDecl(hasName("abs"))), hasArgument(0, expr().bind("x")))
  replace: )yaml" + replacement);
  }
  Exit run(const std::string &command, std::vector<std::string> arguments = {"."}) {
    arguments.insert(arguments.begin(), {unspillPath, command});
    return scratch.run(arguments);
  }
  /// Returns the findings.
  std::string fixAll(const std::vector<std::string> &paths = {"."}) {
    const Exit first = run("fix", paths);
    EXPECT_EQ(first.status, 0) << first;
    const Exit second = run("check", paths);
    EXPECT_EQ(second.status, 0) << second;
    return first.out;
  }

  Scratch scratch;
};

TEST_F(Repository, EditsEachPieceOfAProgramInItsOwnFile) {
  scratch.write("a.cl", "#define TWO 2\r\nint a(void) { return abs(1); } // no newline");
  scratch.write("b.clh", "#include \"gone.h\"\nint b(void) { return a() + abs(TWO) + N + M; }\n");
  rules("programs: {sources: [a.cl, {text: '#define M 1'}, b.clh], options: -DN=1, drop-includes: "
        "true}");
  EXPECT_THAT(fixAll(), HasSubstr("b.clh:2:28: "));
  EXPECT_EQ(scratch.read("a.cl"), "#define TWO 2\r\nint a(void) { return 1; } // no newline");
  EXPECT_THAT(scratch.read("b.clh"), HasSubstr("a() + TWO + N"));
}

TEST_F(Repository, LeavesPiecesOutsideThePathsAlone) {
  scratch.write("a.cl", "int a(void) { return abs(1); }\n");
  scratch.write("b.cl", "int b(void) { return abs(a()); }\n");
  rules("programs: {files: b.cl, prefix: a.cl}");
  fixAll({"b.cl"});
  EXPECT_THAT(scratch.read("a.cl"), HasSubstr("abs"));
  EXPECT_THAT(scratch.read("b.cl"), Not(HasSubstr("abs")));
}

TEST_F(Repository, GivesEachFileOfAProgramItsOwnSettings) {
  scratch.write("a.cl", "int a(void) { return abs(1); }\n");
  scratch.write("b.cl", "int b(void) { return abs(2); }\n");
  rules("programs: {sources: [a.cl, b.cl]}\noverrides: {files: b.cl, only: none}");
  fixAll();
  EXPECT_THAT(scratch.read("a.cl"), Not(HasSubstr("abs")));
  EXPECT_THAT(scratch.read("b.cl"), HasSubstr("abs"));
}

TEST_F(Repository, TreatsWhatOtherPrefixesChangeAsConfigurable) {
  scratch.write("one.cl", "#define N 1\n");
  scratch.write("two.cl", "#define N -2\n");
  scratch.write("k.cl", "int f(void) { return abs(N) + abs(3); }\n");
  rules("programs: [{sources: [one.cl, k.cl]}, {sources: [two.cl, k.cl]}]");
  EXPECT_THAT(fixAll(), HasSubstr("build options can change 'N'"));
  EXPECT_EQ(scratch.read("k.cl"), "int f(void) { return abs(N) + 3; }\n");
}

TEST_F(Repository, TreatsGeneratedTextAsConfigurable) {
  scratch.write("made.txt", "#define N 1\nint g(void) { return abs(4); }");
  scratch.write("k.cl", "int f(void) { return abs(N); }\n");
  rules("programs: {sources: [{file: made.txt, generated: true}, k.cl]}");
  EXPECT_THAT(fixAll(), HasSubstr("build options can change 'N'"));
  EXPECT_THAT(scratch.read("made.txt"), HasSubstr("abs"));
}

TEST_F(Repository, RefusesAnEditThatBreaksAnotherBuild) {
  scratch.write("k.cl",
                "#ifdef A\nconstant int one = 1;\n#endif\nint f(int x) { return abs(x); }\n");
  rules("programs: {files: k.cl, builds: [-DA, '']}", "one");
  EXPECT_THAT(fixAll(), HasSubstr("would not compile"));
}

TEST_F(Repository, WorksOnTheCodeOfEveryBuild) {
  scratch.write(
      "k.cl",
      "#ifdef A\nint f(void) { return abs(1); }\n#else\nint f(void) { return abs(2); }\n#endif\n");
  rules("programs: [{sources: k.cl, options: -DA}, {files: k.cl, options: -DB}]");
  fixAll();
  EXPECT_THAT(scratch.read("k.cl"), Not(HasSubstr("abs")));
}

TEST_F(Repository, EditsASharedHeaderOnce) {
  scratch.write("include/h.h", "#pragma once\nint h(void) { return abs(1); }\n");
  scratch.write("include/host.h", "int notOpenCl(void) { return abs(1); }\n");
  scratch.write("a.cl", "#include <h.h>\nkernel void a() { h(); }\n");
  scratch.write("b.cl", "#include \"link/h.h\"\nkernel void b() { h(); }\n");
  std::filesystem::create_directory_symlink("include", scratch.path() / "link");
  rules("programs: {files: '*.cl', options: -I include}");
  fixAll({"a.cl", "b.cl"});
  EXPECT_THAT(scratch.read("include/h.h"), HasSubstr("abs"));
  EXPECT_THAT(run("check").err, HasSubstr("3 files, 1 finding"));
  fixAll();
  EXPECT_EQ(scratch.read("include/h.h"), "#pragma once\nint h(void) { return 1; }\n");
  EXPECT_THAT(scratch.read("include/host.h"), HasSubstr("abs"));
}

TEST_F(Repository, AddsNoNameToASharedHeader) {
  const std::string header = "int look(int i) { const int lut[64] = {1, 2}; return lut[i]; }\n";
  scratch.write("h.h", header);
  scratch.write("k.cl", "#include \"h.h\"\nconstant int look_lut = 1;\n"
                        "kernel void k(global int *x, int n) { *x = look(n); }\n");
  scratch.write(".unspill.yaml", "{force: true, only: stage-table}");
  EXPECT_THAT(fixAll(), HasSubstr("needs a new name at file scope"));
  EXPECT_EQ(scratch.read("h.h"), header);
}

TEST_F(Repository, ParsesAHeaderAmidItsIncluderIfItMust) {
  scratch.write("inner.h", "#pragma once\nint h(void) { return abs(N) + abs(1); }");
  scratch.write("outer.h", "#ifndef OFF\n#include \"inner.h\"\n#endif\n#include \"inner.h\"\n");
  scratch.write("k.cl",
                "#define N 4\n#define S(x) #x\n#include S(outer.h)\nkernel void k() { h(); }\n");
  EXPECT_THAT(fixAll(), HasSubstr("inner.h:2:22: "));
  EXPECT_EQ(scratch.read("inner.h"), "#pragma once\nint h(void) { return abs(N) + 1; }");
}

TEST_F(Repository, EditsRawStrings) {
  scratch.write(
      "w.opencl",
      "// R\"( no\nR\"(\n#define N 1\n)\"\n// next\nR\"x(int f(void) { return abs(N); })x\"\n");
  const std::string host =
      "int n = abs(1); auto a = R\"(text abs(1))\";\nauto b = R\"cl(kernel void k() { ";
  scratch.write("host.cpp", host + "abs(2); })cl\";\n");
  EXPECT_THAT(fixAll(), HasSubstr("host.cpp:2:33: "));
  EXPECT_THAT(scratch.read("w.opencl"), HasSubstr("{ return N; })x\"\n"));
  EXPECT_EQ(scratch.read("host.cpp"), host + "2; })cl\";\n");
}

TEST_F(Repository, JoinsRawStringsAsTheRulesSay) {
  scratch.write("host.cpp", "auto b = R\"(kernel void k() { abs(N); })\", a = R\"(#define N 1)\";");
  rules("programs: {sources: [{file: host.cpp, string: 2}, {file: host.cpp, string: 1}]}");
  fixAll();
  EXPECT_THAT(scratch.read("host.cpp"), HasSubstr("{ N; }"));
}

TEST_F(Repository, NeverEndsARawStringEarly) {
  scratch.write("host.cpp", "auto a = R\"(kernel void k() { abs(1); })\";");
  rules("", "'printf(\"()\")'");
  EXPECT_THAT(fixAll(), HasSubstr("would end the host's raw string"));
}

TEST_F(Repository, ReadsCompilationDatabases) {
  scratch.write("a/inc/n.h", "#define N 1\n");
  scratch.write("a/compile_flags.txt", "-xcl\n-Iinc\n-Wall\n");
  scratch.write("a/k.cl", "#include <n.h>\nint f(void) { return N; }\n");
  scratch.write("b/k.cl", "int f(void) { return N; }\n");
  const std::string entry = R"({"directory": ")" + (scratch.path() / "b").string() +
                            R"(", "file": "k.cl", "command": "clang -o k.o -c k.cl -D N=)";
  scratch.write("build/compile_commands.json", "[" + entry + "1\"}, " + entry + "2\"}]");
  fixAll();
  EXPECT_THAT(run("programs").out, HasSubstr("build  -D N=1\n  build  -D N=2\n"));
  scratch.write("build/compile_commands.json", "[{");
  EXPECT_THAT(run("check").err, HasSubstr("cannot read the compilation database"));
}

TEST_F(Repository, ReadsEverySpellingOfAnOptionInACompileCommand) {
  scratch.write("k.cl", "int f(void) { return abs(1) + A + B + C + D + E + F + G; }\n"
                        "#ifdef GONE\n#error\n#endif\n");
  scratch.write("d.txt", "#define D 4\nonly its macros count\n");
  scratch.write("e.txt", "#define E 5\n");
  scratch.write("inc/f.txt", "#define F 6\n");
  scratch.write(
      "compile_commands.json",
      R"([{"directory": ")" + scratch.path().string() +
          R"(", "file": "k.cl", "command":
    "clang -Xclang -DA=1 -Wp,-DB=2,-DC=3,-DGONE,-UGONE -imacros d.txt --include=e.txt -Iinc)"
          " -Xclang -include -Xclang f.txt --define-macro G=7 -Xclang -include-pch -Xclang gone.pch"
          R"( -Xclang -finclude-default-header -MF -DGONE.d -c k.cl"}])");
  fixAll();
  EXPECT_THAT(scratch.read("k.cl"), Not(HasSubstr("abs")));
}

TEST_F(Repository, AFileThatOnlyOneBuildIncludesIsNoError) {
  scratch.write("main.cl",
                "typedef int num;\n#ifdef FAST\n#include \"lib.cl\"\n#else\n"
                "#include \"lib.cl\"\n#include \"part.cl\"\n#include <far.cl>\n#endif\n");
  scratch.write("lib.cl", "num twice(num x) { return abs(2) * x; }\n");
  scratch.write("part.cl", "kernel void b(global num *p) { p[0] = twice(abs(3)); }\n");
  scratch.write("slow/far.cl", "num far(void) { return abs(4); }\n");
  rules("programs: {files: main.cl, builds: [-DFAST, -DSLOW -Islow]}");
  fixAll();
  for (const char *name : {"lib.cl", "part.cl", "slow/far.cl"})
    EXPECT_THAT(scratch.read(name), Not(HasSubstr("abs"))) << name;
}

TEST_F(Repository, StatementsThatKernelsIncludeAreNoError) {
  scratch.write("store.cl", "if (x) { *p = x; }\n");
  for (const char *name : {"a.cl", "b.cl"})
    scratch.write(name, "kernel void k(global int *p, int x) {\n#ifndef OFF\n"
                        "#include \"store.cl\"\n#endif\n}\n");
  EXPECT_EQ(fixAll(), "");
}

TEST_F(Repository, ASharedHeaderHoldsForAnIncluderThatRedefinesANumber) {
  scratch.write("c.h", "#ifndef C_H\n#define C_H\n#define N 4\n#endif\n");
  scratch.write("h.h", "#include \"c.h\"\nint f(void) { return abs(N); }\n");
  scratch.write("a.cl", "#include \"h.h\"\nkernel void k() { f(); }\n");
  scratch.write("b.cl", "#include \"c.h\"\n#undef N\n#define N -3\n#include \"h.h\"\n"
                        "kernel void k() { f(); }\n");
  EXPECT_THAT(fixAll(), HasSubstr("build options can change 'N'"));
}

TEST_F(Repository, AFileNeedsNoOptionsFromABuildThatSkipsIt) {
  scratch.write("main.cl", "#ifdef WIDTH\n#include \"wide.cl\"\n#endif\nkernel void k() {}\n");
  scratch.write("wide.cl", "int wide(void) { return WIDTH + abs(1); }\n");
  rules("programs: {files: main.cl, builds: [-DWIDTH=4, -DNARROW]}");
  fixAll();
  EXPECT_THAT(scratch.read("wide.cl"), Not(HasSubstr("abs")));
}

TEST_F(Repository, ParsesOpenClC31) {
  scratch.write("k.cl", "#if __OPENCL_C_VERSION__ >= CL_VERSION_3_1 && CL_VERSION_3_1 == 310\n"
                        "int f(int x) { return work_group_reduce_add(x) + abs(1); }\n#endif\n");
  fixAll({"k.cl", "--", "-cl-std=CL3.1"});
  EXPECT_THAT(scratch.read("k.cl"), Not(HasSubstr("abs")));
}

TEST_F(Repository, ParsesTheAsmOperandsOfNvidia) {
  scratch.write("k.cl", R"(kernel void k(global ulong *p, float f, double d, ushort h) {
  asm("mul.wide.u32 %0, %1, %1;" : "=l"(p[0]) : "r"((uint)p[1]));
  asm("" : "=f"(f), "+d"(d), "=h"(h) : "l"(p[2]));
}
int g(void) { return abs(1); }
)");
  fixAll();
  EXPECT_THAT(scratch.read("k.cl"), Not(HasSubstr("abs")));
}

TEST_F(Repository, TakesLaunchSizesFromTheProgram) {
  scratch.write("k.cl", "kernel void k(global int *x) { x[0] = x[get_local_id(1)]; }\n");
  const std::string match = "custom-rules: {name: mine, message: found, match: "
                            "'callExpr(isUniform())'}\nonly: mine\n";
  scratch.write(".unspill.yaml", match);
  EXPECT_THAT(run("check").out, Not(HasSubstr("found")));
  scratch.write(".unspill.yaml", match + "programs: {files: k.cl, work-group-sizes: {k: 64}}");
  EXPECT_THAT(run("check").out, HasSubstr("found"));
}

TEST_F(Repository, ReportsMistakesInTheRules) {
  scratch.write("k.cl", "kernel void k() {}\n");
  const auto errorFor = [&](const std::string &yaml) {
    rules(yaml);
    const Exit exit = run("check");
    EXPECT_EQ(exit.status, 2);
    return exit.err;
  };
  EXPECT_THAT(errorFor("programs: {sources: [k.cl, gone.cl]}"),
              HasSubstr(":1:28: error: cannot read"));
  EXPECT_THAT(errorFor("programs: {sources: {file: k.cl, string: 1}}"),
              HasSubstr("no raw string number 1"));
  EXPECT_THAT(errorFor("programs: {file: k.cl}"), HasSubstr("did you mean 'files'"));
  EXPECT_THAT(errorFor("programs: {options: -DA}"), HasSubstr("either 'files' or 'sources'"));
  EXPECT_THAT(errorFor("programs: {files: k.cl, builds: N=1}"), HasSubstr("not a build option"));
}

TEST_F(Repository, WorksAroundAnErrorInOneFunction) {
  scratch.write("k.cl",
                "int bad(void) { return abs(1) + gone; }\nint user(void) { return abs(bad()); }\n"
                "int good(void) { return abs(2); }\n");
  EXPECT_EQ(run("fix").status, 2);
  EXPECT_THAT(scratch.read("k.cl"),
              HasSubstr("abs(1) + gone; }\nint user(void) { return abs(bad()); }\n"
                        "int good(void) { return 2; }"));
}

} // namespace
} // namespace unspill::test
