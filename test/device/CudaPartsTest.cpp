// The parts of the CUDA tools that need neither a parse nor a driver.
#include "Workspace.h"
#include "device/Build.h"
#include "device/cuda/CodeOptions.h"
#include "device/cuda/NvidiaResources.h"
#include "device/cuda/Symbols.h"
#include "device/cuda/Toolkit.h"
#include "device/cuda/WorkTree.h"

namespace unspill::test {
namespace {

namespace fs = std::filesystem;
using namespace device;
using testing::ElementsAre;

TEST(CudaSymbols, AreReadInTheTermsOfTheSource) {
  const Symbol symbol = readSymbol("_ZN5image4blurIfLi3EEEvPKT_St4pairIiiE");
  EXPECT_EQ(symbol.name, "blur");
  EXPECT_EQ(symbol.title, "image::blur<float, 3>");
  EXPECT_THAT(symbol.parameters, ElementsAre("float const*", "std::pair<int, int>"));
  EXPECT_EQ(readSymbol("f").signature, "f");
  EXPECT_THAT(readSymbol("_Z1kv").parameters, ElementsAre());
}

TEST(CudaSymbols, LoseWhatDiffersBetweenBuilds) {
  EXPECT_EQ(readSymbol("__nv_static_24__c2de202b_4_a_cu__Z1hPii__Z1kILi3EEvPfi").signature,
            "k<3>(float*, int)");
  EXPECT_EQ(readSymbol("_ZN35_GLOBAL__N__c2de202b_4_a_cu__Z1hPii1qEPi").signature, "q(int*)");
  EXPECT_EQ(readSymbol("_ZN33_INTERNAL_c2de202b_4_a_cu__Z1hPii35_GLOBAL__N__c2de202b_4_a_cu__"
                       "Z1hPii4anonE")
                .signature,
            "anon");
}

TEST(NvidiaResources, AreReadFromWhatPtxasPrints) {
  const Reply reply = readPtxasLog(R"(
ptxas info    : Compiling entry function 'k' for 'sm_90'
ptxas info    : Function properties for k
    16 bytes stack frame, 8 bytes spill stores, 8 bytes spill loads
ptxas info    : Used 47 registers, used 1 barriers, 160 bytes cumulative stack size, 32 bytes smem
ptxas info    : Function properties for helper
    999 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
)");
  EXPECT_EQ(reply.device, "sm_90");
  ASSERT_EQ(reply.kernels.size(), 1U);
  EXPECT_EQ(reply.kernels[0].scratchBytes, 160);
  EXPECT_EQ(reply.kernels[0].registers, 47);
  EXPECT_EQ(reply.kernels[0].localBytes, 32);
  EXPECT_THAT(reply.kernels[0].scratchVariables, ElementsAre("8 B of spill stores"));
}

TEST(CodeOptions, KeepWhatShapesDeviceCodeAndTheFirstArchitecture) {
  auto forNvcc = [](std::string_view options) {
    return codeOptions(SourceLanguage::Cuda, splitBuildOptions(options));
  };
  EXPECT_THAT(forNvcc("-O3 -gencode arch=compute_80,code=sm_80 -arch=sm_90 -o main -lm"),
              ElementsAre("-arch=sm_80"));
  EXPECT_THAT(forNvcc("--generate-code=arch=compute_86,code=[compute_86]"),
              ElementsAre("-arch=sm_86"));
  EXPECT_THAT(forNvcc("-Xcompiler -G --include-path a,b -maxrregcount 32 --use_fast_math -dc"),
              ElementsAre("-Ia", "-Ib", "-maxrregcount=32", "--use_fast_math", "-rdc=true"));
  EXPECT_THAT(codeOptions(SourceLanguage::Hip, {"-DN=4", "-ffast-math", "--offload-arch=gfx90a"}),
              ElementsAre("-DN=4", "-ffast-math"));
}

TEST(Injection, DeclaresWhatTheToolkitDoes) {
  const fs::path include = fs::path(findNvcc()).parent_path().parent_path() / "include";
  if (findNvcc().empty() || !fs::exists(include / "cupti.h"))
    GTEST_SKIP() << "CUPTI's headers are not installed";
  EXPECT_THAT(runCommand({"clang++-22", "-std=c++20", "-fsyntax-only", "-w", "-I", include, "-I",
                          sourceDir / "tools", "-xc++", sourceDir / "test/device/cuda/layouts.cu"}),
              Exits(0, ""));
}

class CopyOfATree : public Workspace {
protected:
  const std::string root = realPath(folder.path());
};

TEST_F(CopyOfATree, SwitchesBetweenItsStates) {
  folder.write("src/k.cu", "original");
  WorkTree tree(root, {});
  const WorkTree::State first = tree.save();
  tree.write(root + "/src/k.cu", "rewritten");
  tree.write(root + "/obj/k.o", "object");
  const WorkTree::State second = tree.save();

  tree.restore(first);
  EXPECT_EQ(readFile(tree.placeOf(root + "/src/k.cu")), "original");
  EXPECT_EQ(fs::last_write_time(tree.placeOf(root + "/src/k.cu")),
            fs::last_write_time(root + "/src/k.cu"));
  EXPECT_FALSE(fs::exists(tree.placeOf(root + "/obj")));
  tree.restore(second);
  EXPECT_EQ(readFile(tree.placeOf(root + "/obj/k.o")), "object");
  EXPECT_EQ(folder.read("src/k.cu"), "original");
}

TEST_F(CopyOfATree, HoldsNothingThatLeadsBackToTheOriginal) {
  folder.write("src/k.cu", "original");
  folder.write("Makefile", "");
  folder.write("build/CMakeCache.txt", "");
  folder.write("build/CMakeFiles/rules", "");
  folder.write("build/Makefile", "");
  fs::create_directory_symlink(root + "/src", root + "/link");
  WorkTree tree(root, {});
  writeFile(tree.placeOf(root + "/link/k.cu"), "rewritten");
  EXPECT_EQ(folder.read("src/k.cu"), "original");
  EXPECT_TRUE(fs::is_empty(tree.placeOf(root + "/build")));
  EXPECT_TRUE(fs::exists(tree.placeOf(root + "/Makefile")));
}

} // namespace
} // namespace unspill::test
