// A launch's inputs on the device and the original's results, against which rewrites are run.
// Failures throw.
#pragma once

#include "launch/Compare.h"
#include "runner/Device.h"

namespace unspill::device {

class Stage {
public:
  /// Runs `original` on the launch.
  Stage(Device &device, Launch launch, Code original, bool chooseGroupSize);

  bool originalWrote() const { return wrote; }
  /// See Request for the last two.
  Reply compare(const Code &code, double tolerance, bool packsBits);
  /// See Action::Probe.
  std::vector<std::uint32_t> probe(const Code &code, std::size_t marks);
  std::vector<Timing> time(const std::vector<Code> &codes);

private:
  struct Object {
    cl::Memory memory;
    /// The inputs, which are copied into `memory` before each run.
    cl::Buffer inputs;
  };
  /// The bytes of each memory.
  using Results = std::vector<std::string>;

  Object create(const Memory &memory, const std::string &contents);
  /// Leaves the last `extra` arguments of the kernel unset.
  cl::Kernel bind(const Code &code, unsigned extra = 0);
  /// Returns the kernel's time in seconds.
  double run(const cl::Kernel &kernel);
  std::string read(std::size_t memory);
  Results resultsOf(const Code &code);
  Reply compare(const Results &wanted, const Results &results, double tolerance, Scale scale);
  const ScalarType &elementType(unsigned argument);

  Device &device;
  Launch launch;
  Code original;
  std::vector<Object> objects;
  /// Per argument, the memory object or the sampler that it is.
  std::vector<cl::Memory> views;
  std::vector<cl::Sampler> samplers;
  Results expected;
  bool wrote = false;
};

} // namespace unspill::device
