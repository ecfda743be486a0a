// The steps here are careless on purpose: they check no name, macro or pragma. What refuses them is
// the transaction alone.
#include "language/Language.h"
#include "source/edit/Transaction.h"
#include "support/Fixture.h"

namespace unspill::test {
namespace {

using namespace clang;
using testing::HasSubstr;

using Step = llvm::function_ref<void(Edits &)>;

/// Why the step cannot be committed in the kernel `k`; empty if it can.
std::string refusalOf(const std::string &source, Step step) {
  const Program program{{{kernelPath, source}}};
  Draft draft(program, languageOf(program), {.mostBuilds = 16});
  draft.selectBuild(0);
  draft.focus("k");
  EXPECT_TRUE(draft.unit()->errors().empty());
  const auto *kernel = *llvm::find_if(draft.unit()->functions(),
                                      [](const FunctionDecl *one) { return isKernel(*one); });
  Transaction transaction(draft, draft.unit()->idOf(*kernel));
  Outcome refusal = transaction.inEveryBuild([&](Transaction &attempt) {
    return attempt.step([&](Edits &edits) {
      step(edits);
      return std::nullopt;
    });
  });
  if (!refusal) {
    EXPECT_TRUE(transaction.hasChanges());
    refusal = transaction.commit();
  }
  return refusal ? refusal->reason : "";
}

/// Puts what a helper returns in the place of the call.
void pasteHelper(Edits &edits) {
  const auto *call = findNode<CallExpr>(edits.function.getBody(), definitionCalledBy);
  const auto *result = findNode<ReturnStmt>(definitionCalledBy(call)->getBody());
  edits.replace(call, edits.copy(result->getRetValue()));
}

/// `helper` defines `f`, which the kernel calls after `locals`.
std::string refusalOfPasting(const std::string &helper, const std::string &locals) {
  return refusalOf(helper + "\nkernel void k(global float *out) {\n" + locals +
                       "\n  out[0] = f();\n}\n",
                   pasteHelper);
}

TEST(Check, AcceptsMovedTextThatMeansTheSame) {
  EXPECT_EQ(refusalOfPasting("#define M 2\nenum { E }; typedef int T; constant float c = 3;"
                             "float f(void) { return (T)c * M + E; }",
                             "int other = 1; out[1] = other;"),
            "");
}

TEST(Check, RefusesANameThatIsHiddenWhereItLands) {
  EXPECT_THAT(refusalOfPasting("constant float c = 3; float f(void) { return c; }", "float c = 4;"),
              HasSubstr("'c' would mean something else"));
  EXPECT_THAT(refusalOfPasting("enum { E }; float f(void) { return E; }", "enum { D, E };"),
              HasSubstr("'E' would mean something else"));
  EXPECT_THAT(
      refusalOfPasting("typedef int T; float f(void) { return (T)300; }", "typedef uchar T;"),
      HasSubstr("'T' would mean something else"));
}

TEST(Check, RefusesAMacroThatIsRedefinedWhereItLands) {
  const std::string redefined = "\n#undef M\n#define M 3";
  EXPECT_THAT(refusalOfPasting("#define M 2\nfloat f(void) { return M; }" + redefined, ""),
              HasSubstr("'M' would mean something else"));
  EXPECT_THAT(
      refusalOfPasting(
          "#define M 2\n#define OUTER (M + 1)\nfloat f(void) { return OUTER; }" + redefined, ""),
      HasSubstr("'OUTER' would mean something else"));
  EXPECT_THAT(refusalOfPasting("enum { M }; float f(void) { return M; }\n#define M 3", ""),
              HasSubstr("'M' would mean something else"));
}

TEST(Check, RefusesOtherPragmasAndPlaces) {
  EXPECT_THAT(refusalOfPasting("constant float c = 3; float f(void) { return c * c + c; }",
                               "#pragma OPENCL FP_CONTRACT OFF"),
              HasSubstr("floating-point pragmas"));
  EXPECT_THAT(
      refusalOfPasting("float longer(void) { return sizeof(__func__); }\n#define f longer", ""),
      HasSubstr("would mean something else"));
  EXPECT_THAT(refusalOfPasting("float f(void) { return __LINE__; }", ""), HasSubstr("__LINE__"));
}

TEST(Check, RefusesWhatOnlyAnotherBuildWouldCapture) {
  EXPECT_THAT(refusalOfPasting("constant float c = 3; float f(void) { return c; }",
                               "#ifdef OTHER\nfloat c = 4; out[1] = c;\n#endif"),
              HasSubstr("in the build with -DOTHER, 'c' would mean something else"));
}

TEST(Check, RefusesABlockThatEndsALifetime) {
  const auto wrapDeclaration = [](Edits &edits) {
    const auto *body = cast<CompoundStmt>(edits.function.getBody());
    edits.insertBefore(body->body_begin()[1], "{");
    edits.insertAfter(body->body_begin()[2], "}");
  };
  EXPECT_THAT(refusalOf("kernel void k(global int *out) {\n  int *p;\n  int x = 1;\n  p = &x;\n"
                        "  *out = *p;\n}\n",
                        wrapDeclaration),
              HasSubstr("would end its lifetime sooner"));
}

TEST(Check, RefusesANewWarning) {
  const auto putInValue = [](Edits &edits) {
    edits.replace(findNode<BinaryOperator>(edits.function.getBody())->getRHS(), number(300));
  };
  EXPECT_THAT(refusalOf("kernel void k(global uchar *out) { int x = 300; *out = x; }", putInValue),
              HasSubstr("-Werror"));
}

TEST(Layers, OnlyTheSourceLayerAsksThePreprocessor) {
  unsigned files = 0;
  for (const char *layer : {"analysis", "steps", "rules"})
    for (const auto &entry :
         std::filesystem::recursive_directory_iterator(sourceDir / "rewriters" / layer)) {
      if (!entry.is_regular_file())
        continue;
      ++files;
      const std::string text = readFile(entry);
      for (const char *question : {"macros()", "options()", "trace()", "preprocessor()", "MacroID",
                                   "isFileID", "source/builds/", "clang/Lex/", "Directives"})
        EXPECT_EQ(text.find(question), std::string::npos) << entry.path() << " has " << question;
    }
  EXPECT_GT(files, 0U);
}

} // namespace
} // namespace unspill::test
