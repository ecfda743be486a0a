#include "support/Fixture.h"

namespace unspill::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string kernelWith(const std::string &body) {
  return "// launch: k global=8 local=4 : uint[8]=0 uint[64] int=3\n"
         "kernel void k(global uint *out, global const uint *in, int n) {\n"
         "  uint x = in[get_global_id(0)], h = 0;\n" +
         body + "\n  out[get_global_id(0)] = h;\n}\n";
}

const std::string Scalars = "force: true\nform: scalars\nonly: [scalarize-array]\n";
const std::string Listed = Scalars + "all-builds-listed: true\n";

TEST(AllBuildsListed, LetsAnArmThatNoListedBuildTakesPass) {
  const std::string source = kernelWith("uint a[3] = {x, 2, 3};\nfor (int i = 0; i < 3; i++) {\n"
                                        "h += a[i];\n#ifdef ONCE\nbreak;\n#endif\n}");
  EXPECT_THAT(check(source, Scalars), RefusedBecause("all-builds-listed"));
  EXPECT_TRUE(rewrites(source, Listed));
  EXPECT_THAT(check("// flags:\n// flags: -DONCE\n" + source, Listed), RefusedBecause("-DONCE"));
}

TEST(AllBuildsListed, NeedsNoGuardForAnOptionWithOneValue) {
  const std::string source =
      "// flags: -DN=3\n" +
      kernelWith("uint a[N]; for (int i = 0; i < N; i++) a[i] = x * i; h = a[n % N];");
  EXPECT_THAT(fix(source, Scalars), HasSubstr("if (N == 3"));
  EXPECT_THAT(fix(source, Listed), Not(HasSubstr("if (N == 3")));
  EXPECT_TRUE(rewrites(source, Listed));
}

TEST(OtherBuilds, TooManyAreARefusal) {
  std::string body = "uint a[2] = {x, 2}; h = a[n & 1];\n";
  for (const char *option : {"A", "B", "C"})
    body += std::string("#ifdef ") + option + "\nh++;\n#endif\n";
  EXPECT_THAT(check(kernelWith(body), Scalars + "max-other-builds: 4"),
              RefusedBecause("too many combinations"));
  EXPECT_THAT(check(kernelWith(body), Scalars + "max-other-builds: 8"), Fixes("scalarize-array"));
}

TEST(OtherBuilds, AnArmThatNoBuildTakesMayHoldAConditional) {
  const std::string nested =
      "#ifndef A\nh++;\n#else\n#ifdef A\nh--;\n#else\nh = 3;\n#endif\n#endif";
  EXPECT_TRUE(keepsResults(kernelWith("uint a[2] = {x, 2}; h = a[n & 1];\n" + nested), Scalars));
  EXPECT_TRUE(keepsResults(
      kernelWith("uint a[2] = {x, 2}; h = a[n & 1];\n#if 0\n" + nested + "\n#endif"), Scalars));
}

TEST(Overloads, EachIsExamined) {
  std::string source;
  for (const char *type : {"int", "float"})
    source += llvm::formatv("__attribute__((overloadable)) {0} f({0} x, int n) {{ "
                            "{0} a[2] = {{x, 2}; return a[n]; }\n",
                            type);
  EXPECT_THAT(fix(source, Scalars), Not(HasSubstr("a[")));
}

} // namespace
} // namespace unspill::test
