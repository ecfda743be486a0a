// A launch's inputs on the device and the original's results, against which rewrites are run.
// Failures throw.
#pragma once

#include "runner/Device.h"

namespace unspill::device {

class Stage {
public:
  /// Runs `original` on the launch.
  Stage(Device &device, Launch launch, Code original, bool chooseGroupSize);

  bool originalWrote() const { return wrote; }
  Reply compare(const Code &code, double tolerance);
  std::vector<Timing> time(const std::vector<Code> &codes);

private:
  struct Object {
    cl::Memory memory;
    /// The inputs, which are copied into `memory` before each run.
    cl::Buffer inputs;
    std::string expected;
  };

  Object create(const Memory &memory, const std::string &contents);
  cl::Kernel bind(const Code &code);
  /// Returns the kernel's time in seconds.
  double run(const cl::Kernel &kernel);
  std::string read(std::size_t memory);
  const ScalarType &elementType(unsigned argument);

  Device &device;
  Launch launch;
  Code original;
  std::vector<Object> objects;
  /// Per argument, the memory object or the sampler that it is.
  std::vector<cl::Memory> views;
  std::vector<cl::Sampler> samplers;
  bool wrote = false;
};

} // namespace unspill::device
