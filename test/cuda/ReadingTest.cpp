// What is learnt from a CUDA file: its launches, its templates, and what only nvcc declares.
#include "cuda/Project.h"

namespace unspill::test {
namespace {

using CudaReading = Project;

TEST_F(CudaReading, TheLargestLaunchSetsTheBounds) {
  EXPECT_THAT(fixed("k.cu", histogram + R"(int main() {
  constexpr int side = 8;
  dim3 block(side, side);
  mode<<<1, block>>>(nullptr, nullptr, 9);
  block.y = 12;
  mode<<<1, block>>>(nullptr, nullptr, 9);
})"),
              HasSubstr("__launch_bounds__(96)"));
}

TEST_F(CudaReading, ALaunchThatIsNotSeenMayHaveAnySize) {
  for (const std::string host :
       {"void run() { mode<<<1, 128>>>(nullptr, nullptr, 9); }\n",
        "void *kept = (void *)mode;\nint main() { mode<<<1, 128>>>(nullptr, nullptr, 9); }\n",
        "int main(int n, char **) { mode<<<1, n>>>(0, 0, 9); mode<<<1, 128>>>(0, 0, 9); }\n",
        "int main() { mode<<<unknown(), 512>>>(0, 0, 9); mode<<<1, 128>>>(0, 0, 9); }\n"})
    EXPECT_THAT(fixed("k.cu", histogram + host),
                testing::AllOf(HasSubstr("bins_columns"), Not(HasSubstr("bounds__(128)"))))
        << host;
}

/// The histogram, with `statement` at its start and `before` ahead of it.
std::string histogramWith(const std::string &before, const std::string &statement) {
  return before + std::string(histogram).insert(histogram.find('\n'), statement) + launch;
}

TEST_F(CudaReading, AFunctionOfAnotherFileMayNeedAllSharedMemoryAndRegisters) {
  const std::string source = histogramWith("extern __device__ void other();\n", "other();");
  EXPECT_EQ(fixed("k.cu", source, "--force"), source);
}

TEST_F(CudaReading, AssemblyThatDeclaresARegisterIsNotCopied) {
  const auto copiesOf = [&](const std::string &code) {
    const std::string source =
        std::string(histogram).insert(histogram.find("  out[id]"), "  asm(\"" + code + "\");\n");
    return llvm::StringRef(fixed("k.cu", source)).count("asm(");
  };
  EXPECT_EQ(copiesOf(".reg .u32 t;"), 1U);
  EXPECT_EQ(copiesOf("{ .reg .u32 t; }"), 2U);
}

TEST_F(CudaReading, AVariableWithTheKernelsNameHidesNoLaunch) {
  EXPECT_THAT(fixed("k.cu", histogramWith("int twice() { int mode = 1; return 2 * mode; }\n", "")),
              HasSubstr("__launch_bounds__(128)"));
}

TEST_F(CudaReading, ACooperativeKernelTakesNoMoreThanItDid) {
  const std::string source =
      histogramWith("#include <cooperative_groups.h>\n", "cooperative_groups::this_grid().sync();");
  EXPECT_EQ(fixed("k.cu", source, "--force"), source);
  EXPECT_THAT(first.out + first.err, HasSubstr("must fit on the device at once"));
}

TEST_F(CudaReading, NoHelperIsLeftUnusedWhereNvccRejectsWarnings) {
  const std::string source =
      "static __device__ void add(int *v, int i) { v[i & 3] += i; }\n"
      "__global__ void k(int *x) { int v[4] = {}; add(v, x[0]); *x = v[2]; }\n";
  EXPECT_EQ(fixed("k.cu", source, "--force --set home=registers -- -Werror all-warnings"), source);
  EXPECT_NE(fixed("k.cu", source, "--force --set home=registers"), source);
}

TEST_F(CudaReading, TheLineOfAHostsErrorReportMayMove) {
  const std::string report = "void report(const char *, int);\nvoid seed(int);\n"
                             "#define CHECK() report(__FILE__, __LINE__)\n"
                             "#define SEED() seed(__LINE__)\n";
  const std::string reports = report + histogram + "void host() { CHECK(); }\n" + launch;
  EXPECT_NE(fixed("reports.cu", reports), reports);
  const std::string seeds = report + histogram + "void host() { SEED(); }\n" + launch;
  EXPECT_EQ(fixed("seeds.cu", seeds), seeds);
}

const std::string lookUp = R"(__global__ void mode(const unsigned *in, int *out, int count) {
  int h = threadIdx.x;
  for (int t = 0; t < count; t++)
    h = h * 31 + table[in[h % 64] % 8];
  out[threadIdx.x] = h;
}
)";

TEST_F(CudaReading, ATableThatThreadsReadApartMovesToGlobalMemory) {
  for (const std::string memory : {"__constant__", "__device__ __constant__"})
    EXPECT_EQ(fixed("k.cu", memory + " int table[8];\n" + lookUp + launch),
              "__device__ int table[8];\n" + lookUp + launch);
}

TEST_F(CudaReading, AThreadsOwnTableBecomesStatic) {
  const auto with = [](const std::string &declaration) {
    return std::string(lookUp).insert(lookUp.find('\n'), declaration + " table[8] = {1, 5, 2};");
  };
  EXPECT_EQ(fixed("k.cu", with(" const int")), with(" static const int"));
}

TEST_F(CudaReading, ATableOfAnotherFileIsNotTakenToBeAligned) {
  EXPECT_THAT(fixed("k.cu", "extern __constant__ int table[8];\n" + lookUp),
              testing::AllOf(HasSubstr("__shared__ int"), testing::Not(HasSubstr("uint4"))));
}

TEST_F(CudaReading, AUniformTableTakesNoConstantMemoryFromOtherFiles) {
  const std::string body = "const int table[64] = {1, 5, 2};\n  x[0] = table[i];\n}\n";
  EXPECT_THAT(fixed("k.cu", "__global__ void k(int *x, int i) {\n  " + body),
              testing::EndsWith("  static " + body));
}

TEST_F(CudaReading, ATableStaysConstantForOtherCodeAndIsCopied) {
  const std::string uniform = "__global__ void other(int *x, int i) { x[0] = table[i]; }\n";
  for (const std::string &source : {"__constant__ int table[8];\n" + lookUp,
                                    "__constant__ int table[8], other;\n" + lookUp + launch,
                                    "__constant__ int table[8];\n" + lookUp + uniform + launch})
    EXPECT_THAT(fixed("k.cu", source), testing::AllOf(testing::StartsWith("__constant__ int"),
                                                      HasSubstr("__shared__ int")));
}

TEST_F(CudaReading, DynamicSharedMemoryLeavesNoRoomForColumns) {
  EXPECT_THAT(fixed("k.cu", histogram + "int main() { mode<<<1, 128, 40000>>>(0, 0, 9); }\n"),
              Not(HasSubstr("bins_columns")));
}

TEST_F(CudaReading, ATemplateThatOnlyATemplateCallsGetsItsTurn) {
  const std::string source = "static __device__ int first(int x) {\n  int a[2] = {x, x + 1};\n"
                             "  return a[x & 1];\n}\n"
                             "__global__ void one(int *x) { *x = first(*x); }\n" +
                             histogram + R"(template <int N> __device__ int inner(int x) {
  int deep[N] = {x, x * 2};
  return deep[x & 1];
}
template <int N> __device__ int outer(int x) { return inner<2>(x) + N; }
__global__ void two(int *x) { *x = outer<3>(*x); }
)";
  EXPECT_THAT(fixed("k.cu", source, "--force"), HasSubstr("deep_1"));
}

TEST_F(CudaReading, AnInstanceMayAssignAClassThatHoldsAnArray) {
  EXPECT_THAT(fixed("k.cu", R"(template <class T> struct Pack { T parts[4]; };
template <class T> __global__ void copy(Pack<T> *packs) { packs[0] = packs[1]; }
void run() { copy<float><<<1, 1>>>(nullptr); }
)" + histogram),
              HasSubstr("bins_columns"));
}

TEST_F(CudaReading, TakesWhatNvccAndItsHostCompilerProvide) {
  project.write("host.h", "inline int least(unsigned a, int b) { return min(a, b); }\n"
                          "inline bool isFine(float a) { return isfinite(max(a, 1.0)); }\n");
  EXPECT_THAT(fixed("k.cu", R"(#include <omp.h>
#include "host.h"
#if __CUDACC__
__global__ void load(int *x) { x[1] = __nv_atomic_load_n(x, __NV_ATOMIC_RELAXED); }
#endif
)" + histogram),
              HasSubstr("bins_columns"));
}

TEST_F(CudaReading, CppThatIsNotModelledIsRefusedWithAReason) {
  const std::string source = R"(__global__ void k(int2 *in, int *out) {
  int bins[64] = {0};
  const auto [a, b] = in[threadIdx.x];
  bins[a & 63]++;
  out[threadIdx.x] = bins[b & 63];
}
)";
  EXPECT_EQ(fixed("k.cu", source, "--force"), source);
  EXPECT_THAT(first.out, HasSubstr("k.cu:3:3: note: left alone: "));
}

} // namespace
} // namespace unspill::test
