#include "support/Fixture.h"
#include "unspill/Rules.h"

using testing::HasSubstr;
using testing::SizeIs;

namespace unspill::test {
namespace {

std::string example(const std::string &name) {
  return "only: [" + name + "]\nextends: " + (sourceDir / "rules/examples" / name).string() +
         ".yaml";
}

std::string rule(const std::string &match, const std::string &replace = "") {
  return "only: [mine]\ncustom-rules:\n- name: mine\n  message: found\n  match: '" + match + "'\n" +
         (replace.empty() ? "" : "  replace: '" + replace + "'\n");
}

const std::string callOfG =
    R"(callExpr(callee(functionDecl(hasName("g"))), hasArgument(0, expr().bind("x"))))";
const std::string g = "int g(int); ";

std::string errorIn(const std::string &yaml) {
  const Scratch scratch;
  try {
    Rules::load(scratch.write("r.yaml", yaml));
  } catch (const RulesError &error) {
    const std::string text = error.what();
    return text.substr(text.find("r.yaml"));
  }
  return "no error";
}

TEST(CustomRules, AddsOnlyTheParenthesesThatAreNeeded) {
  EXPECT_EQ(fix(g + "int f(int a) { return g(a) - g(a + 1) / g(a); }", rule(callOfG, "${x} * 2")),
            g + "int f(int a) { return a * 2 - (a + 1) * 2 / (a * 2); }");
  EXPECT_EQ(fix(g + "int f(int a) { return -g(a + 1); }", rule(callOfG, "max(${x}, 0)")),
            g + "int f(int a) { return -max(a + 1, 0); }");
}

TEST(CustomRules, ReplacesNestedMatchesAndMacroArguments) {
  const std::string head = "#define ID(x) (x)\n" + g;
  EXPECT_EQ(fix(head + "int f(int a) { return ID(g(g(a))); }", rule(callOfG, "min(${x}, ${x})")),
            head + "int f(int a) { return ID(min(min(a, a), min(a, a))); }");
}

TEST(CustomRules, ReplacesAndRemovesStatements) {
  EXPECT_EQ(fix("void f(int a) {\n  while (a)\n    a--;\n}\n",
                rule(R"(whileStmt(hasCondition(expr().bind("c")), hasBody(stmt().bind("b"))))",
                     "for (; ${c};) ${b};")),
            "void f(int a) {\n  for (; a;) a--;\n}\n");
}

TEST(CustomRules, Refuses) {
  const std::string twice = rule(callOfG, "${x} + ${x}");
  EXPECT_THAT(check(g + "int f(int a) { return g(a++); }", twice), RefusedBecause("side effects"));
  EXPECT_THAT(check(g + "int f() { return g(N); }", twice, {"-DN=2"}),
              RefusedBecause("change 'N'"));
  EXPECT_THAT(check(g + "int f(T a) { return g(a); }", twice, {"-DT=int"}),
              RefusedBecause("type of 'a'"));
  EXPECT_THAT(check("#define G(x) g(x) + 1\n" + g + "int f() { return G(1); }", twice),
              RefusedBecause("comes from a macro"));
  EXPECT_THAT(check(g + "int f() { return g(/* why */ 1); }", twice), RefusedBecause("comment"));
  EXPECT_THAT(check(g + "int f() { return g(1); }", rule(callOfG, "h(${x})")),
              RefusedBecause("would not compile"));
  EXPECT_THAT(check(g + "int f() { return g(1); }", rule(callOfG, "g(${x}) + 1")),
              RefusedBecause("its own replacement"));
}

TEST(CustomRules, HonoursSuppressionAndOnly) {
  const std::string source = g + "int f() { return g(1); }";
  EXPECT_THAT(check(source + " // NO"
                             "LINT(unspill-mine)",
                    rule(callOfG, "${x}")),
              FindsNothing());
  EXPECT_THAT(check(source, rule(callOfG, "${x}") + "overrides: {kernels: f, only: none}"),
              FindsNothing());
}

TEST(CustomRules, KnowsAddressSpacesAndUniformity) {
  const std::string source =
      "kernel void k(global int *x, constant int *c) { local int l[4]; int p;"
      "p = c[get_local_id(0)] + c[get_group_id(0)] + c[1]; x[0] = l[p]; }";
  const auto count = [&](const std::string &match) {
    return check(source, rule(match)).findings.size();
  };
  EXPECT_EQ(count(R"(varDecl(hasAddressSpace("__local")))"), 1U);
  EXPECT_EQ(count(R"(parmVarDecl(hasType(pointsTo(qualType(hasAddressSpace("global"))))))"), 1U);
  EXPECT_EQ(count(R"(arraySubscriptExpr(hasAddressSpace("constant"), hasIndex(isUniform())))"), 2U);
  EXPECT_EQ(count("functionDecl(isKernel())"), 1U);
}

TEST(CustomRules, ReportsMistakesAtTheirPlace) {
  const std::string head = "custom-rules:\n- name: mine\n";
  EXPECT_THAT(errorIn(head + "  message: m\n  match: |\n    callExpr(\n      hasNam(\"x\"))\n"),
              HasSubstr("r.yaml:6:7: error: bad matcher: Matcher not found: hasNam"));
  EXPECT_THAT(
      errorIn(head + "  match: expr().bind(\"value\")\n  message: see ${valeu}\n"),
      HasSubstr("r.yaml:4:16: error: the matcher binds no node to 'valeu'; did you mean 'value'?"));
  EXPECT_THAT(errorIn(rule("qualType()")), HasSubstr("must match statements"));
  EXPECT_THAT(errorIn(rule("expr() expr()")), HasSubstr("bad matcher"));
  EXPECT_THAT(errorIn(rule("")), HasSubstr("bad matcher"));
  EXPECT_THAT(errorIn(rule(R"(varDecl(hasAddressSpace("shared")))")), HasSubstr("\"local\""));
  EXPECT_THAT(errorIn("custom-rules: {name: stage-table}"), HasSubstr("is taken"));
}

TEST(Examples, Square) {
  EXPECT_EQ(fix("float f(float a) { return 1 / pow(a, 2.0f) + pown(a, 2) + pow(a, 3.0f); }",
                example("square")),
            "float f(float a) { return 1 / (a * a) + a * a + pow(a, 3.0f); }");
}

TEST(Examples, FloatLiteral) {
  EXPECT_EQ(fix("double f(float a, double d) { a = a * 0.5; return d * 0.25; }",
                example("float-literal")),
            "double f(float a, double d) { a = a * 0.5f; return d * 0.25; }");
}

TEST(Examples, DivergentBarrier) {
  const Result result = check(R"(kernel void k(int n) {
      if (n > 0) barrier(CLK_LOCAL_MEM_FENCE);
      if (get_global_id(0) >= n) return;
      barrier(CLK_LOCAL_MEM_FENCE);
    })",
                              example("divergent-barrier"));
  EXPECT_THAT(result, RefusedBecause("some work-items of 'k' may not reach"));
  ASSERT_THAT(result.findings, SizeIs(1));
  EXPECT_EQ(result.findings[0].message.location.line, 4U);
}

} // namespace
} // namespace unspill::test
