// A folder with a CUDA application that runs on the fake driver in cuda/.
#pragma once

#include "Workspace.h"

namespace unspill::test {

inline const std::string fakeCuda = binaryDir / "lib/fake-cuda";

inline const std::string scale = R"(
__global__ void k(float *in, float *out, int n) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  out[id] = in[id] * n;
}
)";

inline const std::string launchOfK = "launch(k, 2, 32, 0, in, out, 3);";

class CudaWorkspace : public Workspace {
protected:
  CudaWorkspace() {
    launcher = {"env", "LD_LIBRARY_PATH=" + fakeCuda,
                "FAKE_RUNS=" + (outside.path() / "runs").string(), unspillPath};
  }

  void SetUp() override {
    Scratch other;
    other.write("k.cu", "__global__ void k() {}\n");
    if (const Exit exit = other.run({unspillPath, "check", "k.cu"}); exit.status == 2)
      GTEST_SKIP() << exit.err;
  }

  /// Writes and builds an application that has the kernels of k.cu, and runs `statements` on 64
  /// floats `in` and room for 128 `out`. `./build` rebuilds it, and passes on its arguments.
  void writeApplication(const std::string &kernels, const std::string &statements) const {
    folder.write("k.cu", kernels);
    folder.write("host.cpp", R"(#include "k.cu"
int main() {
  float *in = (float *)fakeAllocate(256), *out = (float *)fakeAllocate(512);
  for (int i = 0; i < 64; i++)
    in[i] = i + 1;
)" + statements + "\n}\n");
    folder.write("build", "clang++-22 -w -no-pie -rdynamic host.cpp -o app -include '" +
                              (sourceDir / "test/device/cuda/fake_cuda.h").string() + "' -L'" +
                              fakeCuda + "' -lcuda -Wl,--allow-shlib-undefined \"$@\"" +
                              " ${NVCC_APPEND_FLAGS:+-DUNFUSED}\n");
    std::filesystem::permissions(folder.path() / "build", std::filesystem::perms::owner_all);
    ASSERT_THAT(folder.run({"sh", "build"}), Exits(0, ""));
  }

  void recordApplication(const std::string &kernels,
                         const std::string &statements = launchOfK) const {
    writeApplication(kernels, statements);
    ASSERT_THAT(unspill({"record", "--", "./app"}), Exits(0, HasSubstr("CUDA kernel")));
  }

  Exit verifyAgainst(const std::string &rewritten, const std::string &build = "./build") const {
    return unspill({"verify", "--build", build, "k.cu", outside.write("other.cu", rewritten)});
  }

  Scratch outside;
};

} // namespace unspill::test
