// An open OpenCL device and the programs that were built for it. Failures throw.
#pragma once

#include "launch/Protocol.h"
#include "runner/OpenCL.h"

#include <map>

namespace unspill::device {

class Device {
public:
  /// See Action::Open for `choice`.
  explicit Device(const std::string &choice);

  bool isGpu() const { return device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU; }
  /// Builds each distinct code once.
  const cl::Program &build(const Code &code);
  std::vector<Resources> resources(const Code &code);

  cl::Device device;
  cl::Context context;
  cl::CommandQueue queue;

private:
  bool isNvidia = false;
  std::map<Code, cl::Program> programs;
};

std::string describe(const cl::Error &error);

} // namespace unspill::device
