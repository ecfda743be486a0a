#include "recorder/Snapshot.h"

#include "recorder/Journal.h"

#include <sys/mman.h>

#include <algorithm>
#include <stdexcept>

namespace unspill::device {
namespace {

void require(cl_int status) {
  if (status != CL_SUCCESS)
    throw std::runtime_error("its arguments could not be read (OpenCL error " +
                             std::to_string(status) + ")");
}

template <typename T, typename Query> T ask(Query query, cl_mem object, cl_uint name) {
  T value{};
  require(query(object, name, sizeof value, &value, nullptr)); // NOLINT(bugprone-*)
  return value;
}

Memory describeImage(cl_mem image, cl_mem_object_type type) {
  auto size = [&](cl_image_info name) {
    return ask<std::size_t>(next.clGetImageInfo, image, name);
  };
  auto format = ask<cl_image_format>(next.clGetImageInfo, image, CL_IMAGE_FORMAT);
  ImageShape shape{type,
                   format.image_channel_order,
                   format.image_channel_data_type,
                   size(CL_IMAGE_WIDTH),
                   size(CL_IMAGE_HEIGHT),
                   size(CL_IMAGE_DEPTH),
                   size(CL_IMAGE_ARRAY_SIZE)};
  return {.bytes = product(imageRegion(shape)) * size(CL_IMAGE_ELEMENT_SIZE), .image = shape};
}

/// Not from the heap, where the copy would stay behind in memory that the program gets later.
std::shared_ptr<char> allocate(std::size_t bytes) {
  void *pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED)
    throw std::runtime_error("there was no memory for a copy of its arguments");
  return {static_cast<char *>(pages), [bytes](char *start) { munmap(start, bytes); }};
}

cl_mem parentOf(cl_mem object) {
  return ask<cl_mem>(next.clGetMemObjectInfo, object, CL_MEM_ASSOCIATED_MEMOBJECT);
}

cl_mem rootOf(cl_mem object) {
  cl_mem parent = parentOf(object);
  return parent ? rootOf(parent) : object;
}

} // namespace

Snapshot::Snapshot(Launch launchSizes, std::span<const BoundArgument> arguments,
                   cl_command_queue queue, std::span<const cl_event> waitList)
    : launch(std::move(launchSizes)) {
  try {
    locate(arguments);
    launch.obstacle = Journal::get()->reserve(memoryBytes(launch));
    for (std::size_t index = 0; launch.obstacle.empty() && index < origins.size(); ++index)
      enqueueRead(index, queue, events.empty() ? waitList : reads().last(1));
  } catch (const std::exception &error) {
    launch.obstacle = error.what();
  }
}

Snapshot::~Snapshot() {
  for (cl_event event : events)
    next.clReleaseEvent(event);
}

void Snapshot::locate(std::span<const BoundArgument> arguments) {
  for (const BoundArgument &bound : arguments) {
    if (bound.isSharedVirtualMemory)
      throw std::runtime_error("it takes shared virtual memory, which is not recorded");
    Argument &argument = launch.arguments.emplace_back(bound.argument);
    if (argument.kind != ArgumentKind::Memory)
      continue;
    cl_mem object = bound.memory;
    auto type = ask<cl_mem_object_type>(next.clGetMemObjectInfo, object, CL_MEM_TYPE);
    Memory memory;
    if (type == CL_MEM_OBJECT_BUFFER) {
      argument.offset = ask<std::size_t>(next.clGetMemObjectInfo, object, CL_MEM_OFFSET);
      memory.bytes = ask<std::size_t>(next.clGetMemObjectInfo, object, CL_MEM_SIZE);
      object = rootOf(object);
    } else {
      memory = describeImage(object, type);
    }
    argument.bytes = memory.bytes;
    argument.memory = std::ranges::find(origins, object, &Origin::object) - origins.begin();
    if (argument.memory == origins.size()) {
      for (const Origin &other : origins)
        if (rootOf(other.object) == rootOf(object))
          throw std::runtime_error("an image shares its memory with another argument");
      origins.push_back({object, argument.offset});
      launch.memories.push_back(memory);
    }
    // Sub-buffers of one buffer become parts of the one stretch that covers them all.
    std::size_t &start = origins[argument.memory].offset;
    std::uint64_t &bytes = launch.memories[argument.memory].bytes;
    std::size_t end = std::max(start + bytes, argument.offset + argument.bytes);
    start = std::min(start, argument.offset);
    bytes = end - start;
  }
  for (Argument &argument : launch.arguments)
    if (argument.kind == ArgumentKind::Memory)
      argument.offset -= origins[argument.memory].offset;
}

void Snapshot::enqueueRead(std::size_t index, cl_command_queue queue,
                           std::span<const cl_event> waitList) {
  const Memory &memory = launch.memories[index];
  auto [object, offset] = origins[index];
  char *copy = copies.emplace_back(allocate(memory.bytes)).get();
  const cl_event *after = waitList.empty() ? nullptr : waitList.data();
  const std::size_t corner[3] = {};
  const Sizes region = imageRegion(memory.image);
  cl_event done = nullptr;
  auto flags = ask<cl_mem_flags>(next.clGetMemObjectInfo, object, CL_MEM_FLAGS);
  if (!(flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))) {
    require(memory.image.type
                ? next.clEnqueueReadImage(queue, object, CL_FALSE, corner, region.data(), 0, 0,
                                          copy, waitList.size(), after, &done)
                : next.clEnqueueReadBuffer(queue, object, CL_FALSE, offset, memory.bytes, copy,
                                           waitList.size(), after, &done));
    events.push_back(done);
    return;
  }

  // What the host may not read, the device copies to a buffer that it may.
  auto context = ask<cl_context>(next.clGetMemObjectInfo, object, CL_MEM_CONTEXT);
  cl_int status = CL_SUCCESS;
  std::unique_ptr<_cl_mem, cl_api_clReleaseMemObject> staging(
      next.clCreateBuffer(context, CL_MEM_READ_WRITE, memory.bytes, nullptr, &status),
      next.clReleaseMemObject);
  require(status);
  require(memory.image.type
              ? next.clEnqueueCopyImageToBuffer(queue, object, staging.get(), corner, region.data(),
                                                0, waitList.size(), after, &done)
              : next.clEnqueueCopyBuffer(queue, object, staging.get(), offset, 0, memory.bytes,
                                         waitList.size(), after, &done));
  events.push_back(done);
  require(next.clEnqueueReadBuffer(queue, staging.get(), CL_FALSE, 0, memory.bytes, copy, 1,
                                   &events.back(), &done));
  events.push_back(done);
}

Launch Snapshot::finish(bool readsSucceeded) {
  if (!readsSucceeded && launch.obstacle.empty())
    launch.obstacle = "its arguments could not be read";
  try {
    for (std::size_t index = 0; launch.obstacle.empty() && index < copies.size(); ++index) {
      Memory &memory = launch.memories[index];
      memory.source = Journal::get()->store({copies[index].get(), memory.bytes}, ".bin");
    }
  } catch (const std::exception &error) {
    launch.obstacle = std::string("its arguments were not recorded: ") + error.what();
  }
  return launch;
}

} // namespace unspill::device
