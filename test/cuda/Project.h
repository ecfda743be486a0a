// A scratch project for CUDA and HIP sources, with default settings.
#pragma once

#include "cli/Cli.h"

namespace unspill::test {

/// A kernel whose array is worth moving to shared memory.
inline const std::string histogram =
    R"(__global__ void mode(const unsigned *in, int *out, int count) {
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  int bins[64] = {0};
  for (int t = 0; t < count; t++)
    bins[in[t * 4096 + id] % 64]++;
  out[id] = bins[in[id] % 64];
}
)";
inline const std::string launch = "int main() { mode<<<32, 128>>>(nullptr, nullptr, 9); }\n";

class Project : public Cli {
protected:
  Project() { project.write(".unspill.yaml", "{}"); }

  /// Fixes the file twice, and returns it. The second run must change nothing.
  std::string fixed(const std::string &name, const std::string &source,
                    const std::string &arguments = "") {
    project.write(name, source);
    first = shell("unspill fix " + name + " " + arguments);
    EXPECT_THAT(first, Exits(0));
    const std::string once = project.read(name);
    EXPECT_THAT(shell("unspill fix " + name + " " + arguments), Exits(0));
    EXPECT_EQ(project.read(name), once);
    return once;
  }

  Exit first;
};

} // namespace unspill::test
