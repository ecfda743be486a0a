// A copy of a kernel's arguments as they are when it starts.
#pragma once

#include "recorder/Journal.h"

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
  /// The drafts stay mapped until the reads have ended.
  ~Snapshot();

  /// The launch, whose memories name drafts.
  const Launch &recorded() const { return launch; }
  /// What the kernel must wait for, in place of the wait list. Null if nothing is being read.
  cl_event lastRead() const { return last; }
  /// Gives up the drafts and their share of the caps.
  void discard();

private:
  /// An argument's own buffer or image, and where it lies in one of the launch's memories.
  struct Part {
    cl_mem object;
    std::uint32_t memory;
    std::size_t offset;
    std::size_t bytes;
  };

  std::vector<Part> locate(std::span<const BoundArgument> arguments);
  /// Calls `command` with the arguments that make it wait for the one before.
  template <typename Command> void enqueue(Command command);
  void enqueueRead(cl_mem buffer, std::size_t bytes, char *to);
  void enqueueRead(const Part &part);

  Launch launch;
  cl_command_queue queue;
  std::span<const cl_event> waitList;
  std::unique_ptr<std::vector<Draft>> drafts = std::make_unique<std::vector<Draft>>();
  std::uint64_t reserved = 0;
  cl_event last = nullptr;
};

} // namespace unspill::device
