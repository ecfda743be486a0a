#include "analysis/values/Constants.h"
#include "language/Language.h"
#include "source/builds/Macros.h"
#include "source/edit/Draft.h"
#include "support/Fixture.h"

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::SizeIs;

namespace unspill::test {
namespace {

testing::Matcher<const Result &> Parses() { return Field(&Result::errors, IsEmpty()); }

std::string repeated(const std::string &text, unsigned times) {
  std::string result;
  for (; times > 0; --times)
    result += text;
  return result;
}

TEST(Dialect, AcceptsWhatDriversOnlyWarnAbout) {
  EXPECT_THAT(check("void f(float *p) {}"
                    "kernel void k(global int *x, int y) { int i; f(&i); *x = 0 < y <= 4; }"),
              Parses());
}

TEST(Dialect, AcceptsAVectorTimesADoubleLiteral) {
  EXPECT_THAT(check("kernel void k(global float4 *x) { *x = *x * 0.5; }"), Parses());
}

TEST(Dialect, AcceptsVendorBuiltins) {
  EXPECT_THAT(check(R"(
    #pragma OPENCL EXTENSION cl_amd_media_ops : enable
    #pragma OPENCL EXTENSION cl_nv_pragma_unroll : enable
    kernel void k(global uint *x) {
      x[0] = amd_bytealign(x[0], x[1], 1u) + intel_sub_group_shuffle(x[2], 1u);
      x[1] = arm_dot(as_uchar4(x[3]), (uchar4)1);
      asm("mov.u32 %0, %%laneid;" : "=r"(x[2]));
    })"),
              Parses());
}

TEST(Dialect, LetsAProgramDefineAVendorBuiltinItself) {
  EXPECT_THAT(check("uint amd_bfe(uint a, uint b, uint c) { return a; }"
                    "kernel void k(global uint *x) { *x = amd_bfe(1, 2, 3); }"),
              Parses());
}

TEST(Dialect, DefaultsToVersion12) {
  EXPECT_THAT(check("#if __OPENCL_C_VERSION__ != 120 || __OPENCL_VERSION__ != 120\n#error\n#endif"),
              Parses());
}

TEST(Dialect, KnowsEveryVersion) {
  for (const std::string version : {"1.0", "1.1", "1.2", "2.0", "3.0"})
    EXPECT_THAT(check("kernel void k(global int *x) { x[get_global_id(0)] = 1; }", "",
                      {"-cl-std=CL" + version}),
                Parses());
}

TEST(Dialect, TakesVersion2OnlyWhereTheHostNamesNone) {
  const std::string source = "kernel void k(global int *x) { *x = work_group_reduce_add(*x); }";
  EXPECT_THAT(check(source), Parses());
  EXPECT_THAT(check(source, "", {"-cl-std=CL1.2"}), FailsWith("work_group_reduce_add"));
}

TEST(BuildOptions, IgnoresVendorOptions) {
  EXPECT_THAT(check("int a(void) { return N + F(1); }", "",
                    splitBuildOptions("-cl-nv-verbose -cl-nv-maxrregcount 32 -fno-bin-llvmir -O5 "
                                      "-Werror -D N=3 '-DF(x)=x + 1' -cl-mad-enable")),
              Parses());
}

TEST(BuildOptions, ReportsWhatADriverWouldReject) {
  const std::string source = "kernel void k() {}";
  EXPECT_THAT(check(source, "", {"-D"}), FailsWith("'-D' needs a value"));
  EXPECT_THAT(check(source, "", {"-D=3"}), FailsWith("does not name a macro"));
  EXPECT_THAT(check(source, "", {"-cl-std=CL9"}), FailsWith("is not one of CL1.0"));
  EXPECT_THAT(check(source, "", {"N=3"}), FailsWith("'N=3' is not a build option"));
}

TEST(ParseErrors, NameAMissingMacroOnce) {
  const Result result = check("kernel void k(global int *x) { x[0] = SIZE; x[1] = SIZE; }");
  EXPECT_THAT(result, FailsWith("-DSIZE=VALUE"));
  EXPECT_THAT(result.errors, SizeIs(1));
  EXPECT_THAT(check("#ifndef WIDTH\n#error no width\n#endif\n"), FailsWith("-DWIDTH=VALUE"));
  EXPECT_THAT(check("#include \"gone.h\"\n"), FailsWith("-I DIRECTORY"));
}

TEST(ParseErrors, EmptyAndBinaryInput) {
  EXPECT_THAT(check(""), FailsWith("empty"));
  EXPECT_THAT(check(std::string("\177ELF\0\1", 6)), FailsWith("binary"));
  EXPECT_THAT(check(std::string("kernel void k() {}\n\0", 20)), Parses());
}

TEST(Limits, Nesting) {
  EXPECT_THAT(check("int f(int x) { return " + repeated("!", 40000) + "x; }"),
              FailsWith("nested too deeply"));
  EXPECT_THAT(check("int f(int x) { " + repeated("if (x == 1) x = 2; else ", 500) + "return x; }"),
              Parses());
}

TEST(Limits, Expansion) {
  EXPECT_THAT(check("#define A(x) x+x+x+x+x+x+x+x\nint f(int x) { return " + repeated("A(", 5) +
                    "x" + repeated(")", 5) + "; }"),
              FailsWith("longer than 50,000 tokens"));
}

TEST(Limits, IncludesOnlyRegularFiles) {
  const Scratch scratch;
  ASSERT_EQ(scratch.run({"mkfifo", "pipe.h"}).status, 0);
  EXPECT_THAT(check("#include <pipe.h>\n", "", {"-I" + scratch.path().string()}),
              FailsWith("pipe.h"));
}

/// The first parse reads headers itself, the second precompiles them and the third loads them.
class Prelude : public testing::Test {
protected:
  void eachParse(const std::string &source, const std::function<void(const Unit &)> &expect,
                 const BuildOptions &options = {}) {
    const Program program{{{scratch.write("main.cl", source), source}}, {options}};
    for (int round = 0; round < 3; ++round) {
      SCOPED_TRACE(round);
      const auto unit = parseProgram(program);
      ASSERT_THAT(unit->errors(), IsEmpty()) << unit->errors().front().text;
      expect(*unit);
      wasPrecompiled = !unit->parsed().prelude.empty();
    }
  }

  static const clang::FunctionDecl *lastFunction(const Unit &unit) {
    return unit.functions().back();
  }
  static const clang::Expr *returned(const Unit &unit) {
    return findNode<clang::ReturnStmt>(lastFunction(unit)->getBody())->getRetValue();
  }
  static std::int64_t value(const Unit &unit) {
    Pins pins;
    return pinnedValue(unit, returned(unit), pins).value();
  }
  static bool isConfigurable(const Unit &unit, const char *macro) {
    return unit.macros().kindOf(macro) != Macros::Kind::Fixed;
  }

  Scratch scratch;
  bool wasPrecompiled = false;
};

TEST_F(Prelude, KeepsTheOrderOfDirectivesAndTheLineNumbers) {
  scratch.write("a.h", "#define A (BASE + 1)\n#define HAVE_A\n");
  scratch.write("sub/b.h", "#include \"c.h\"\n");
  scratch.write("sub/c.h", "#pragma once\nenum { C = 100 };\n");
  eachParse("#define BASE 10\n#ifdef NO\n#include \"gone.h\"\n#elif !defined HAVE_A\n"
            "#include \"a.h\"\n#include \"sub/b.h\"\n#else\n#error\n#endif\nenum { E };\n"
            "#include \"sub/c.h\"\nint f(void) { return A + C + __LINE__ * N; }",
            [](const Unit &unit) { EXPECT_EQ(value(unit), 12111); }, {"-DN=1000"});
  EXPECT_TRUE(wasPrecompiled);
}

TEST_F(Prelude, NoticesAChangedOrShadowedHeader) {
  const std::string source = "#include \"a.h\"\nint f(void) { return A; }";
  const BuildOptions options = {"-I", (scratch.path() / "include").string()};
  scratch.write("include/a.h", "#define A 1\n");
  eachParse(source, [](const Unit &unit) { EXPECT_EQ(value(unit), 1); }, options);
  scratch.write("include/a.h", "#define A 2\n");
  eachParse(source, [](const Unit &unit) { EXPECT_EQ(value(unit), 2); }, options);
  scratch.write("a.h", "#define A 3\n");
  eachParse(source, [](const Unit &unit) { EXPECT_EQ(value(unit), 3); }, options);
  EXPECT_TRUE(wasPrecompiled);
}

TEST_F(Prelude, TellsBuildOptionsApart) {
  scratch.write("a.h", "enum { A = N };\n");
  for (const int n : {1, 2})
    eachParse("#include \"a.h\"\nint f(void) { return A; }",
              [&](const Unit &unit) { EXPECT_EQ(value(unit), n); }, {"-DN=" + std::to_string(n)});
}

TEST_F(Prelude, KeepsWhatIsConfigurable) {
  scratch.write("a.h", "#define FIXED 1\n#ifndef DEFAULT\n#define DEFAULT 2\n#endif\n");
  scratch.write("b.h", "#define OPTIONAL 3\ntypedef int word;\n");
  eachParse("#define EARLY 4\n#include \"a.h\"\n#ifndef OFF\n#include \"b.h\"\n#endif\n"
            "int f(word w) { return 0; }",
            [](const Unit &unit) {
              EXPECT_FALSE(isConfigurable(unit, "EARLY"));
              EXPECT_FALSE(isConfigurable(unit, "FIXED"));
              EXPECT_FALSE(isConfigurable(unit, "M_PI_F"));
              EXPECT_TRUE(isConfigurable(unit, "DEFAULT"));
              EXPECT_TRUE(isConfigurable(unit, "OPTIONAL"));
              EXPECT_TRUE(isConfigurable(unit, "GIVEN"));
            },
            {"-DGIVEN"});
  EXPECT_TRUE(wasPrecompiled);
}

TEST_F(Prelude, GivesTheBodiesAndNamesOfAHeader) {
  scratch.write("a.h", "constant int unused = 1;\nint g(int x) { return min(x, 2); }\n");
  eachParse("#include \"a.h\"\nint f(void) { return g(1); }", [](const Unit &unit) {
    const auto *callee = definitionCalledBy(llvm::cast<clang::CallExpr>(returned(unit)));
    const auto *call = findNode<clang::CallExpr>(callee->getBody());
    EXPECT_EQ(builtinOf(call)->kind, Builtin::Minimum);
    EXPECT_TRUE(llvm::isa<clang::ReturnStmt>(unit.parent(call)));
    EXPECT_EQ(std::get<Location>(unit.place(call)).line, 2U);
    EXPECT_TRUE(unit.isDeclared("unused"));
    EXPECT_FALSE(unit.isDeclared("x"));
  });
  EXPECT_TRUE(wasPrecompiled);
}

TEST_F(Prelude, AllowsAHeaderToIncludeTheFileInTurn) {
  scratch.write("a.h", "#pragma once\n#include \"main.cl\"\n");
  eachParse("#pragma once\n#include \"a.h\"\nint f(void) { return 1; }",
            [](const Unit &unit) { EXPECT_THAT(unit.functions(), SizeIs(1)); });
}

TEST(Focus, LeavesOutOnlyWhatCannotMatter) {
  const Program program{{{kernelPath, "int a(void) { return 1; }\nint b(void) { return a(); }\n"
                                      "int c(void) { return 2; }\nvoid d(void) {\n#define M 1\n}\n"
                                      "kernel void k() { b(); }\nkernel void other() { c(); }\n"}}};
  Draft draft(program, languageOf(program), {});
  draft.selectBuild(0);
  draft.focus("k");
  std::vector<std::string> names;
  for (const clang::FunctionDecl *function : draft.unit()->functions())
    names.push_back(function->getNameAsString());
  EXPECT_THAT(names, ElementsAre("a", "b", "d", "k"));
}

} // namespace
} // namespace unspill::test
