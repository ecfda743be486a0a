// A copy of a kernel's arguments as they are when it starts.
#pragma once

#include "launch/Recording.h"

#include <CL/cl_icd.h>

#include <memory>
#include <span>

namespace unspill::device {

/// The calls of the next layer, or of the driver.
extern cl_icd_dispatch next;

/// What the program last passed to clSetKernelArg.
struct BoundArgument {
  Argument argument;
  cl_mem memory = nullptr;
  /// Tells a memory object from an earlier one at the same address.
  std::uint64_t serial = 0;
  bool isSharedVirtualMemory = false;
};

class Snapshot {
public:
  /// Enqueues reads of the arguments' memory after `waitList`, and does not wait for them.
  /// A launch that cannot be copied is kept with its obstacle.
  Snapshot(Launch launch, std::span<const BoundArgument> arguments, cl_command_queue queue,
           std::span<const cl_event> waitList);
  Snapshot(const Snapshot &) = delete;
  Snapshot &operator=(const Snapshot &) = delete;
  ~Snapshot();

  /// The reads, which the kernel must wait for. The last of them waits for the others.
  std::span<const cl_event> reads() const { return events; }

  /// Stores the copies and returns the launch that names them. The reads must have ended.
  Launch finish(bool readsSucceeded);

private:
  void locate(std::span<const BoundArgument> arguments);
  void enqueueRead(std::size_t index, cl_command_queue queue, std::span<const cl_event> waitList);

  /// A whole buffer or image, and where in it the part that the arguments cover starts.
  struct Origin {
    cl_mem object;
    std::size_t offset;
  };

  Launch launch;
  std::vector<Origin> origins;
  std::vector<std::shared_ptr<char>> copies;
  std::vector<cl_event> events;
};

} // namespace unspill::device
