#include "Workspace.h"

#include <llvm/Support/JSON.h>

namespace unspill::test {
namespace {

using Report = Workspace;

/// The compiler keeps `w` in scratch, since it is told not to unroll.
const std::string spilling = R"(
kernel void k(global int *in, global int *out, int n) {
  int w[48]; // </pre><script>alert("x")</script> caf)"
                             "\xE9"
                             R"(
#pragma unroll 1
  for (int i = 0; i < 48; i++)
    w[i] = in[i] * n;
  int sum = 0;
#pragma unroll 1
  for (int i = 47; i >= 0; i--)
    sum = sum * 3 ^ w[i];
  out[get_global_id(0)] = sum;
}
)";

TEST_F(Report, ShowsScratchBeforeAndAfterWithNoDevice) {
  folder.write("k.cl", spilling);
  EXPECT_THAT(
      folder.run({"env", "OCL_ICD_VENDORS=/nonexistent", unspillPath, "report", "--force", "k.cl"}),
      Exits(0, testing::ContainsRegex(R"(k +AMD gfx906 +[0-9]+ -> 0 .*w \(192 B\) -> -)")));
}

TEST_F(Report, GivesFiguresAndTimesAsJson) {
  state(spilling);
  auto json = llvm::json::parse(unspill({"report", "--force", "--format", "json", "k.cl"}).out);
  ASSERT_TRUE(bool(json));
  const llvm::json::Object &file = *json->getAsObject()->getArray("files")->front().getAsObject();
  const llvm::json::Object &kernel = *file.getArray("kernels")->front().getAsObject();
  const llvm::json::Object &amd = *kernel.getArray("resources")->front().getAsObject();
  EXPECT_GE(amd.getObject("before")->getInteger("scratchBytes"), 192);
  EXPECT_EQ(amd.getObject("after")->getInteger("scratchBytes"), 0);
  EXPECT_EQ(kernel.getArray("resources")->size(), 2U);
  ASSERT_TRUE(kernel.getObject("time"));
  EXPECT_GT(kernel.getObject("time")->getNumber("speedUp"), 0);
}

TEST_F(Report, KeepsSourceTextAsTextInThePage) {
  state(spilling);
  std::filesystem::rename(folder.path() / "k.cl", folder.path() / "<img src=x>.cl");
  ASSERT_EQ(unspill({"report", "--force", "-o", "page.html", "."}).status, 0);
  std::string page = folder.read("page.html");
  EXPECT_THAT(page, AllOf(HasSubstr("&lt;/pre&gt;&lt;script&gt;"), HasSubstr("id=chart"),
                          Not(HasSubstr("<script")), Not(HasSubstr("<img"))));
  EXPECT_TRUE(llvm::json::isUTF8(page));
}

TEST_F(Report, SaysWhyThereAreNoFigures) {
  folder.write("k.cl", spilling);
  EXPECT_THAT(unspill({"report", "--no-device", "--amd-gpu", "gfx1", "k.cl"}),
              Exits(2, AllOf(HasSubstr("no figures from AMD gfx1"),
                             testing::ContainsRegex("k +AMD gfx1 +unknown"))));
}

TEST_F(Report, CountsTheScratchOfAnInlineHelperThatIsNotInlined) {
  folder.write("k.cl",
               replaced(spilling, "kernel void k", "__attribute__((noinline)) inline void f") +
                   "kernel void k(global int *p) { f(p, p, 3); }");
  EXPECT_THAT(unspill({"report", "--no-device", "--only", "group-index", "k.cl"}),
              Exits(0, testing::ContainsRegex(R"(gfx906 +[12][0-9][0-9] .*w \(192 B\))")));
}

TEST_F(Report, ShowsAFigureThatCannotBeKnownAsUnknown) {
  folder.write("k.cl", "int elsewhere(int);\nkernel void k(global int *p) { *p = elsewhere(*p); }");
  EXPECT_THAT(unspill({"report", "--no-device", "k.cl"}),
              Exits(0, AllOf(testing::ContainsRegex("gfx906 +unknown"), HasSubstr("has no body"))));
  EXPECT_THAT(unspill({"report", "--no-device", "--format", "json", "k.cl"}).out,
              AllOf(HasSubstr("\"scratchBytes\": null"), HasSubstr("has no body")));
}

TEST_F(Report, FindsEachKernelInItsOwnFile) {
  auto kernel = [](const std::string &name) {
    return "kernel void " + name + "(global index_t *p) { *p = 1; }";
  };
  folder.write("prefix.cl", "int unended(void) { return 1; }");
  folder.write("renamed.cl", "#line 1 \"model.c\"\n" + kernel("generated"));
  folder.write("main.cl", "typedef int own_t;\n#include \"part.clh\"\n");
  folder.write("part.clh", "own_t f(void) { return 1; }\n" + kernel("included"));
  folder.write(".unspill.yaml", "programs:\n- files: [renamed.cl, main.cl]\n"
                                "  prefix: [{text: 'typedef long index_t;'}, prefix.cl]\n");
  EXPECT_THAT(unspill({"report", "--no-device", "."}),
              Exits(0, AllOf(testing::ContainsRegex("renamed.cl\n[^\n]*\n +generated +AMD"),
                             testing::ContainsRegex("part.clh\n[^\n]*\n +included +AMD"),
                             HasSubstr("prefix.cl\n  no build finds a kernel in it"))));
}

} // namespace
} // namespace unspill::test
