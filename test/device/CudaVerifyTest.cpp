#include "CudaWorkspace.h"

namespace unspill::test {
namespace {

using CudaVerify = CudaWorkspace;

const std::string sameScale = replaced(scale, "in[id] * n", "n * in[id]");
const std::string wrongScale = replaced(scale, "* n", "* (n + (id == 40))");

TEST_F(CudaVerify, PassesTheSameResultsAndLeavesTheTreeAlone) {
  recordApplication(scale);
  const std::string program = folder.read("app");
  EXPECT_THAT(verifyAgainst(sameScale, "touch " + folder.path().string() + "/new && ./build"),
              Exits(0, AllOf(HasSubstr("k.cu: k: passed (grid 2, block 32): identical"),
                             HasSubstr("1 kernel on Fake GPU"))));
  EXPECT_EQ(folder.read("k.cu"), scale);
  EXPECT_EQ(folder.read("app"), program);
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "new"));
}

TEST_F(CudaVerify, NamesTheFirstValueThatDiffers) {
  recordApplication(scale);
  EXPECT_THAT(verifyAgainst(wrongScale),
              Exits(1, HasSubstr("float 40 of 'out' (argument 1) is 164, not 123")));
}

TEST_F(CudaVerify, ComparesAFileWithItsRecordedVersionAndUsesTheRecordedBuild) {
  writeApplication(scale, launchOfK);
  ASSERT_EQ(unspill({"record", "--build", "./build", "--", "./app"}).status, 0);
  folder.write("k.cu", wrongScale);
  EXPECT_THAT(unspill({"verify", "k.cu"}),
              Exits(1, AllOf(HasSubstr("changed since it was recorded"), HasSubstr("float 40"))));
}

TEST_F(CudaVerify, SaysWhatItLacks) {
  folder.write("k.cu", scale);
  EXPECT_THAT(verifyAgainst(sameScale), Exits(2, HasSubstr("run 'unspill record'")));
  recordApplication(scale);
  EXPECT_THAT(verifyAgainst(sameScale, ""), Exits(2, HasSubstr("as in --build make")));
  EXPECT_THAT(verifyAgainst(sameScale, "no-such-make"),
              Exits(2, AllOf(HasSubstr("original application does not build"),
                             HasSubstr("no-such-make: not found"))));
  EXPECT_THAT(verifyAgainst(sameScale, "cp /bin/true app"),
              Exits(2, HasSubstr("did not start CUDA")));
  folder.write(".unspill/application.json", "{\"version\": 1}");
  EXPECT_THAT(verifyAgainst(sameScale), Exits(2, HasSubstr("run 'unspill record' again")));
}

TEST_F(CudaVerify, DoesNotPassWhatTheBuildHasNotCompiled) {
  recordApplication(scale);
  EXPECT_THAT(verifyAgainst(wrongScale, "true"), Exits(2, HasSubstr("was not compiled from")));
}

TEST_F(CudaVerify, FailsARewriteThatDoesNotBuildOrFaultsOrHangs) {
  recordApplication(scale);
  EXPECT_THAT(verifyAgainst(replaced(scale, "* n", "* m")),
              Exits(1, AllOf(HasSubstr("does not build"), HasSubstr("undeclared identifier 'm'"))));
  EXPECT_THAT(verifyAgainst(replaced(sameScale, "  out", "  fakeFault();\n  out")),
              Exits(1, HasSubstr("the rewrite fails: CUDA_ERROR_ILLEGAL_ADDRESS")));
  outside.write("other.cu", replaced(scale, "  out", "  for (volatile int i = 1; i;);\n  out"));
  EXPECT_THAT(unspill({"verify", "--build", "./build", "--device-time-limit", "2", "k.cu",
                       outside.path() / "other.cu"}),
              Exits(1, HasSubstr("did not end within")));
}

TEST_F(CudaVerify, FailsARewriteAfterWhichTheApplicationsOwnCheckFails) {
  recordApplication(scale, "for (int n = 1; n < 4; n++) launch(k, 2, 32, 0, in, out, n);"
                           "return out[0] != 3;");
  EXPECT_THAT(verifyAgainst(replaced(scale, "* n", "* (n % 3)")),
              Exits(1, HasSubstr("the rewritten application exited with status 1")));
}

TEST_F(CudaVerify, SeesAWrongLaunchThatWasNotCapturedInTheNextThatIs) {
  recordApplication(scale, "for (int n = 1; n < 5; n++) launch(k, 2, 32, 0, in, in, n);");
  EXPECT_THAT(verifyAgainst(replaced(scale, "* n", "* (n == 3 ? 5 : n)")),
              Exits(1, HasSubstr("launch 4")));
}

TEST_F(CudaVerify, FollowsPointersInStructsMemoryAndVariables) {
  const std::string kernels = R"(
struct Job { long n; float **rows; int *counts; };
__device__ float d_last;
__global__ void k(Job job) { job.rows[0][1] = 1; job.rows[1] = job.rows[0]; *job.counts = 2; d_last = 3; }
)";
  recordApplication(kernels, "float **rows = (float **)fakeAllocate(16); rows[0] = out;"
                             "launch(k, 1, 1, 0, Job{1, rows, (int *)fakeAllocate(4)});");
  EXPECT_THAT(verifyAgainst(replaced(kernels, "= 1", "= 2 - 1")), Exits(0, HasSubstr("identical")));
  EXPECT_THAT(verifyAgainst(replaced(kernels, "= 1", "= 7")),
              Exits(1, HasSubstr("through pointers in memory")));
  EXPECT_THAT(verifyAgainst(replaced(kernels, "= 2", "= 7")),
              Exits(1, HasSubstr("int 0 of 'job.counts' (argument 0) is 7, not 2")));
  EXPECT_THAT(verifyAgainst(replaced(kernels, "= 3", "= 7")),
              Exits(1, HasSubstr("float 0 of 'd_last' is 7, not 3")));
}

TEST_F(CudaVerify, TakesTheTypesOfATemplateFromItsInstance) {
  const std::string kernels = "template <class T> __global__ void k(T *p) { *p = 1; }\n";
  recordApplication(kernels, "launch(k<float>, 1, 1, 0, out);");
  EXPECT_THAT(verifyAgainst(replaced(kernels, "= 1", "= 1.000001f")),
              Exits(0, HasSubstr("(k<float>, grid 1, block 1): within tolerance")));
}

TEST_F(CudaVerify, BlamesOnlyTheFirstKernelThatDiffers) {
  const std::string second = replaced(scale, "void k", "void second");
  recordApplication(scale + second, launchOfK + "launch(second, 2, 32, 0, out, in, 2);");
  EXPECT_THAT(verifyAgainst(wrongScale + replaced(sameScale, "void k", "void second")),
              Exits(1, AllOf(HasSubstr("k: failed"), HasSubstr("second: not run"))));
}

TEST_F(CudaVerify, DoesNotPassAnOverloadThatDidNotRun) {
  const std::string overload = "__global__ void k(int *p) { *p = 1; }\n";
  recordApplication(scale + overload, "launch<float *, float *, int>(k, 2, 32, 0, in, out, 3);");
  EXPECT_THAT(verifyAgainst(scale + replaced(overload, "1", "2")),
              Exits(2, HasSubstr("2 kernels have this name, and only 1 ran")));
}

TEST_F(CudaVerify, SeesAChangeInAMethodOfAHeader) {
  const std::string header =
      "template <class T> struct Box { __device__ T get() const { return 1; } };\n";
  folder.write("box.cuh", header);
  recordApplication("#include \"box.cuh\"\n"
                    "template <class T> __global__ void k(T *p) { *p = Box<T>().get(); }\n",
                    "launch(k<float>, 1, 1, 0, out);");
  outside.write("box.cuh", replaced(header, "return 1", "return 2"));
  EXPECT_THAT(verifyAgainst(folder.read("k.cu")), Exits(1, HasSubstr("is 2, not 1")));
}

TEST_F(CudaVerify, PassesADifferenceOnlyIfItGoesAwayWithoutFusing) {
  // The small value stands for a sum whose terms cancel.
  const std::string kernels = replaced(scale, "* n;", "* n;\n  out[64] = 1e-6f;");
  const std::string other = replaced(kernels, "1e-6f", "SMALL");
  recordApplication(kernels);
  EXPECT_THAT(
      verifyAgainst("#ifdef UNFUSED\n#define SMALL 1e-6f\n#else\n#define SMALL 2e-6f\n#endif\n" +
                    other),
      Exits(0, HasSubstr("-fmad=false")));
  EXPECT_THAT(verifyAgainst("#define SMALL 2e-6f\n" + other), Exits(1, HasSubstr("float 64")));
}

/// A factor that differs from run to run stands for the order in which the threads add.
const std::string sum = R"(
__global__ void k(float *in, float *out, int n) { atomicAdd(out, in[threadIdx.x] * FACTOR); }
)";

std::string sumWith(const std::string &factor) {
  return "__device__ int fakeRunNumber();\n" + replaced(sum, "FACTOR", factor);
}

TEST_F(CudaVerify, AllowsForSumsThatVaryWithinTheTolerance) {
  const std::string noise = "(1 + fakeRunNumber() % 3 * 1e-6f)";
  recordApplication(sumWith(noise));
  EXPECT_THAT(verifyAgainst(sumWith(noise + " * 1")), Exits(0, HasSubstr("within tolerance")));
  EXPECT_THAT(verifyAgainst(sumWith(noise + " * 2")), Exits(1, HasSubstr("float 0 of 'out'")));
}

TEST_F(CudaVerify, ConcludesNothingFromSumsThatVaryByMore) {
  const std::string noise = "(1 + fakeRunNumber() * 1e-3f)";
  recordApplication(sumWith(noise));
  EXPECT_THAT(verifyAgainst(sumWith(noise + " * 1")),
              Exits(2, HasSubstr("unstable (grid 2, block 32, launch 1): the original disagrees")));
}

TEST_F(CudaVerify, DoesNotFailWhatAnotherOrderOfAtomicsCouldGive) {
  recordApplication(sumWith("1"));
  EXPECT_THAT(verifyAgainst(sumWith("1.001f")), Exits(2, HasSubstr("the order of its atomics")));
  const std::string queue = "__global__ void k(int *out) { out[1 + atomicAdd(out, 1)] = ID; }\n";
  recordApplication(replaced(queue, "ID", "threadIdx.x"),
                    "*out = 0; launch(k, 1, 32, 0, (int *)out);");
  EXPECT_THAT(verifyAgainst(replaced(queue, "ID", "31 - threadIdx.x")),
              Exits(2, HasSubstr("the order of its atomics")));
}

TEST_F(CudaVerify, FailsIntegerCountsThatDiffer) {
  const std::string count = "__global__ void k(int *out) { if (out) atomicAdd(out, 1); }\n";
  recordApplication(count, "launch(k, 1, 32, 0, (int *)out);");
  EXPECT_THAT(verifyAgainst(replaced(count, "1)", "2)")), Exits(1, HasSubstr("is 64, not 32")));
}

TEST_F(CudaVerify, ConcludesNothingFromInputsThatVary) {
  recordApplication(scale, "in[0] = fakeRunNumber();" + launchOfK);
  EXPECT_THAT(verifyAgainst(sameScale), Exits(2, HasSubstr("other inputs in each run")));
}

TEST_F(CudaVerify, DoesNotPassALaunchThatIsTooLargeOrWritesNothing) {
  recordApplication(scale, "launch(k, 2, 32, 0, in, out, 0);");
  EXPECT_THAT(verifyAgainst(sameScale), Exits(2, HasSubstr("changes no memory")));
  ASSERT_EQ(unspill({"record", "--max-launch-mb", "0", "--", "./app"}).status, 0);
  EXPECT_THAT(verifyAgainst(sameScale), Exits(2, HasSubstr("raise --max-launch-mb")));
}

} // namespace
} // namespace unspill::test
