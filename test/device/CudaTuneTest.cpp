// tune, fix --verify and report, on a CUDA kernel that the rules rewrite.
#include "CudaWorkspace.h"
#include "device/AmdResources.h"
#include "device/cuda/NvidiaResources.h"

namespace unspill::test {
namespace {

using testing::ContainsRegex;

const std::string spilling = R"(
template <int Factor> __global__ void k(float *in, float *out, int n) {
  float w[48];
#pragma unroll 1
  for (int i = 0; i < 48; i++)
    w[i] = in[i] * n;
  float sum = 0;
#pragma unroll 1
  for (int i = 47; i >= 0; i--)
    sum = sum * Factor + w[i];
  out[blockIdx.x * blockDim.x + threadIdx.x] = sum;
}
template __global__ void k<1>(float *, float *, int);
template __global__ void k<2>(float *, float *, int);
)";

/// The fake device takes `withArray` nanoseconds as long as the array is there.
std::string buildTaking(int withArray, int without) {
  return "./build -DNANOSECONDS=$(grep -q 'float w.48.' k.cu && echo " + std::to_string(withArray) +
         " || echo " + std::to_string(without) + ")";
}

class CudaTune : public CudaWorkspace {
protected:
  /// The fake device has no barriers, which the other rules would add.
  void recordSpilling() const {
    folder.write(".unspill.yaml", "only: [scalarize-array]\n");
    recordApplication(spilling, "launch(k<1>, 2, 32, 0, in, out, 3);");
  }
};

TEST_F(CudaTune, SavesAWinnerThatFixApplies) {
  recordSpilling();
  EXPECT_THAT(unspill({"tune", "--force", "--build", buildTaking(300000, 100000), "k.cu"}),
              Exits(0, HasSubstr("k.cu: k: 3.00x on Fake GPU (original 0.300 ms")));
  EXPECT_EQ(folder.read("k.cu"), spilling);
  EXPECT_EQ(unspill({"fix", "k.cu"}).status, 0);
  EXPECT_THAT(folder.read("k.cu"), Not(HasSubstr("float w[48]")));
}

TEST_F(CudaTune, PassesOverAKernelThatIsTooShort) {
  recordSpilling();
  EXPECT_THAT(unspill({"tune", "--force", "--build", buildTaking(3000, 1000), "k.cu"}),
              Exits(0, HasSubstr("too short to time on Fake GPU")));
}

TEST_F(CudaTune, FixWritesOnlyWhatIsNotSlower) {
  recordSpilling();
  EXPECT_THAT(
      unspill({"fix", "--verify", "--force", "--build", buildTaking(100000, 300000), "k.cu"}),
      Exits(0, HasSubstr("but it takes 0.300 ms, and the original 0.100 ms")));
  EXPECT_EQ(folder.read("k.cu"), spilling);
  EXPECT_THAT(
      unspill({"fix", "--verify", "--force", "--build", buildTaking(300000, 100000), "k.cu"}),
      Exits(0, HasSubstr("passed (k<1>, grid 2, block 32): identical")));
  EXPECT_THAT(folder.read("k.cu"),
              AllOf(Not(HasSubstr("float w[48]")), Not(HasSubstr("unspill_mark"))));
}

using CudaReport = CudaTune;

TEST_F(CudaReport, GivesNvccsFiguresForEachInstance) {
  if (const std::string problem = device::nvidiaToolchainProblem(); !problem.empty())
    GTEST_SKIP() << problem;
  folder.write("k.cu", spilling);
  EXPECT_THAT(unspill({"report", "--force", "k.cu", "--", "-arch", "sm_86", "-O3", "-lm"}),
              Exits(0, AllOf(HasSubstr("stack frame"), ContainsRegex("k<1> +nvcc sm_86 +192 -> 0"),
                             ContainsRegex("k<2> +nvcc sm_86 +192 -> 0"))));
  EXPECT_THAT(unspill({"report", "--nvidia-gpu", "sm_1", "k.cu"}),
              Exits(2, HasSubstr("no figures from nvcc")));
}

TEST_F(CudaReport, TimesARecordedApplication) {
  if (const std::string problem = device::nvidiaToolchainProblem(); !problem.empty())
    GTEST_SKIP() << problem;
  recordSpilling();
  EXPECT_THAT(
      unspill({"report", "--force", "--build", buildTaking(300000, 100000), "k.cu"}),
      Exits(0, AllOf(ContainsRegex("k<1> +nvcc[^\n]* 3.00x"), HasSubstr("k<2> was not timed"))));
}

using HipReport = Workspace;

TEST_F(HipReport, GivesClangsFigures) {
  if (const std::string problem = device::amdToolchainProblem(SourceLanguage::Hip);
      !problem.empty())
    GTEST_SKIP() << problem;
  folder.write("k.hip", "#include <hip/hip_runtime.h>\n" +
                            replaced(spilling, "  float sum", "  __syncthreads();\n  float sum"));
  EXPECT_THAT(unspill({"report", "--force", "k.hip"}),
              Exits(0, AllOf(ContainsRegex(R"(k<2> +AMD gfx906 +[0-9]+ -> 0 .*w \(192 B\) -> -)"),
                             Not(HasSubstr("unknown")))));
  EXPECT_THAT(unspill({"verify", "--force", "k.hip"}), Exits(2, HasSubstr("cannot run HIP")));
}

} // namespace
} // namespace unspill::test
