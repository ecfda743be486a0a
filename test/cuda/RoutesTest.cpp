// Each way in which CUDA and HIP reach unspill.
#include "cuda/Project.h"

namespace unspill::test {
namespace {

using CudaRoute = Project;

const std::string columns = "__shared__ int bins_columns[64][128];";

TEST_F(CudaRoute, HipGetsTheSameRewrite) {
  const std::string source = "#include <hip/hip_runtime.h>\n" + histogram + launch;
  EXPECT_THAT(fixed("k.hip", source), HasSubstr(columns));
  EXPECT_THAT(fixed("k.cpp", source), HasSubstr(columns));
}

TEST_F(CudaRoute, CrlfAndABomAreKept) {
  const auto asSaved = [](const std::string &text) {
    std::string saved = "\xEF\xBB\xBF";
    for (const char c : text)
      saved += c == '\n' ? "\r\n" : std::string(1, c);
    return saved;
  };
  EXPECT_EQ(fixed("dos.cu", asSaved(histogram + launch)),
            asSaved(fixed("k.cu", histogram + launch)));
}

TEST_F(CudaRoute, AHeaderLearnsItsLaunchFromItsIncluder) {
  project.write("main.cu", "#include \"k.cuh\"\n" + launch);
  EXPECT_THAT(fixed("k.cuh", "#pragma once\n" + histogram, "main.cu"), HasSubstr(columns));
}

TEST_F(CudaRoute, AHostFileWithNoKernelOfItsOwnIsReadWhenAskedFor) {
  project.write("main.cpp", "#include <vector>\n#include \"k.hpp\"\n" + launch);
  EXPECT_THAT(fixed("k.hpp", "#pragma once\n" + histogram, "main.cpp -- --x cu"),
              HasSubstr(columns));
}

TEST_F(CudaRoute, AFolderRunFollowsCppFilesToKernelsThatAMacroMarks) {
  project.write("main.cpp", "#include \"all.hpp\"\n" + launch);
  project.write("all.hpp", "#define KERNEL static __global__\n#include \"k.hpp\"\n");
  project.write("k.hpp", "KERNEL" + histogram.substr(histogram.find(' ')));
  EXPECT_THAT(shell("unspill fix . -- -x cu"), Exits(0));
  EXPECT_THAT(project.read("k.hpp"), HasSubstr(columns));
}

TEST_F(CudaRoute, AHipHeaderMayFollowAnotherThatHasKernels) {
  project.write("first.h", "__global__ void first(int *x) { x[threadIdx.x] = blockIdx.x; }\n");
  project.write("main.hip", "#include <hip/hip_runtime.h>\n#include \"first.h\"\n"
                            "#include \"k.h\"\n" +
                                launch);
  EXPECT_THAT(fixed("k.h", histogram, "main.hip first.h"), HasSubstr(columns));
}

TEST_F(CudaRoute, ARawStringForNvrtcIsRewrittenInPlace) {
  const std::string host = fixed("host.cpp", "const char *source = R\"(" + histogram + ")\";\n",
                                 "--work-group-size 128");
  EXPECT_THAT(host, testing::StartsWith("const char *source = R\"("));
  EXPECT_THAT(host, HasSubstr(columns));
}

TEST_F(CudaRoute, OptionsComeFromTheCompilationDatabase) {
  project.write("inc/word.h", "typedef unsigned Word;\n");
  project.write("compile_commands.json",
                R"([{"file": "k.cu", "directory": ")" + project.path().string() +
                    R"(", "command": "nvcc -Xcompiler -Wall --include-path inc -c k.cu"}])");
  EXPECT_THAT(fixed("k.cu", "#include <word.h>\nWord word;\n" + histogram + launch),
              HasSubstr(columns));
}

TEST_F(CudaRoute, AForcedIncludeIsLookedForAsAnyOther) {
  project.write("inc/word.h", "typedef unsigned Word;\n");
  EXPECT_THAT(fixed("k.cu", "Word word;\n" + histogram + launch, "-- -Iinc -include word.h"),
              HasSubstr(columns));
}

TEST_F(CudaRoute, AUsersRuleMatches) {
  project.write(".unspill.yaml", R"yaml(
custom-rules:
- name: fast-exp
  message: found
  match: callExpr(callee(functionDecl(hasName("expf"))), hasArgument(0, expr().bind("x")))
  replace: __expf(${x})
)yaml");
  EXPECT_EQ(fixed("k.cu", "__global__ void k(float *x) { x[0] = expf(x[1]); }\n"),
            "__global__ void k(float *x) { x[0] = __expf(x[1]); }\n");
}

TEST_F(CudaRoute, ThePluginMakesTheSameFix) {
  project.write("tidy.cu", histogram + launch);
  const Exit exit =
      project.run({"clang-tidy-22", "--load=" + (binaryDir / "lib/libunspill-tidy.so").string(),
                   "--checks=-*,unspill-*", "--fix-errors", "tidy.cu", "--", "-nocudainc",
                   "-nocudalib", "--cuda-host-only"});
  EXPECT_EQ(project.read("tidy.cu"), fixed("k.cu", histogram + launch)) << exit;
}

TEST_F(CudaRoute, TheCMakeFunctionWritesACopy) {
  project.write("k.cu", histogram + launch);
  project.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(app NONE)\n"
                                  "find_package(unspill REQUIRED)\n"
                                  "unspill_rewrite_kernels(fast SOURCES k.cu)\n");
  ASSERT_THAT(shell("cmake --install " + binaryDir.string() +
                    " --prefix prefix && cmake -B build -G Ninja -DCMAKE_PREFIX_PATH=$PWD/prefix "
                    "&& cmake --build build"),
              Exits(0));
  EXPECT_THAT(project.read("build/fast/k.cu"), HasSubstr(columns));
}

} // namespace
} // namespace unspill::test
