#include "recorder/Snapshot.h"

#include "launch/Errors.h"

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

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

using Buffer = std::unique_ptr<_cl_mem, cl_api_clReleaseMemObject>;

/// A buffer in the context of `sibling`. It outlives its owner while commands use it.
Buffer createBuffer(cl_mem sibling, std::size_t bytes, char *contents = nullptr) {
  auto context = ask<cl_context>(next.clGetMemObjectInfo, sibling, CL_MEM_CONTEXT);
  cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
  cl_int status = CL_SUCCESS;
  Buffer buffer(next.clCreateBuffer(context, flags, bytes, contents, &status),
                next.clReleaseMemObject);
  require(status);
  return buffer;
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
    : launch(std::move(launchSizes)), queue(queue), waitList(waitList) {
  try {
    std::vector<Part> parts = locate(arguments);
    launch.obstacle = Journal::get()->reserve(memoryBytes(launch));
    if (!launch.obstacle.empty() || parts.empty())
      return;
    reserved = memoryBytes(launch);
    for (Memory &memory : launch.memories)
      memory.source = drafts->emplace_back(Journal::get()->createDraft(memory.bytes + 1)).name;
    char whole = draftIsWhole;
    Buffer seal = createBuffer(parts.front().object, 1, &whole);
    for (const Part &part : parts)
      enqueueRead(part);
    for (std::size_t index = 0; index < drafts->size(); ++index)
      enqueueRead(seal.get(), 1, (*drafts)[index].bytes.get() + launch.memories[index].bytes);
  } catch (const std::exception &error) {
    launch.obstacle = explain(error);
    discard();
  }
}

Snapshot::~Snapshot() {
  if (!last)
    return;
  next.clSetEventCallback(
      last, CL_COMPLETE,
      [](cl_event, cl_int, void *mapped) { delete static_cast<std::vector<Draft> *>(mapped); },
      drafts.release());
  next.clReleaseEvent(last);
}

void Snapshot::discard() {
  for (const Draft &draft : *drafts)
    Journal::get()->removeDraft(draft);
  Journal::get()->release(std::exchange(reserved, 0));
}

std::vector<Snapshot::Part> Snapshot::locate(std::span<const BoundArgument> arguments) {
  /// A whole buffer or image, and where in it the stretch that the arguments cover starts.
  struct Origin {
    cl_mem object;
    std::size_t offset;
  };
  std::vector<Origin> origins;
  std::vector<Part> parts;
  for (const BoundArgument &bound : arguments) {
    if (bound.isSharedVirtualMemory)
      throw std::runtime_error("it takes shared virtual memory, which is not recorded");
    Argument &argument = launch.arguments.emplace_back(bound.argument);
    if (argument.kind != ArgumentKind::Memory)
      continue;
    cl_mem object = bound.memory;
    auto type = ask<cl_mem_object_type>(next.clGetMemObjectInfo, object, CL_MEM_TYPE);
    Memory memory;
    argument.offset = 0;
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
    if (std::ranges::find(parts, bound.memory, &Part::object) == parts.end())
      parts.push_back({bound.memory, argument.memory, argument.offset, argument.bytes});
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
  for (Part &part : parts)
    part.offset -= origins[part.memory].offset;
  return parts;
}

template <typename Command> void Snapshot::enqueue(Command command) {
  cl_event done = nullptr;
  require(last ? command(1, &last, &done) : command(waitList.size(), waitList.data(), &done));
  if (cl_event earlier = std::exchange(last, done))
    next.clReleaseEvent(earlier);
}

void Snapshot::enqueueRead(cl_mem buffer, std::size_t bytes, char *to) {
  enqueue(std::bind_front(next.clEnqueueReadBuffer, queue, buffer, CL_FALSE, 0, bytes, to));
}

// A sub-buffer is read by itself: to read its parent while another queue writes a sibling is
// undefined.
void Snapshot::enqueueRead(const Part &part) {
  const ImageShape &image = launch.memories[part.memory].image;
  char *copy = (*drafts)[part.memory].bytes.get() + part.offset;
  const Sizes corner(3), region = imageRegion(image);
  auto flags = ask<cl_mem_flags>(next.clGetMemObjectInfo, part.object, CL_MEM_FLAGS) |
               ask<cl_mem_flags>(next.clGetMemObjectInfo, rootOf(part.object), CL_MEM_FLAGS);
  if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) {
    // What the host may not read, the device copies to a buffer that it may.
    Buffer staging = createBuffer(part.object, part.bytes);
    if (image.type)
      enqueue(std::bind_front(next.clEnqueueCopyImageToBuffer, queue, part.object, staging.get(),
                              corner.data(), region.data(), 0));
    else
      enqueue(std::bind_front(next.clEnqueueCopyBuffer, queue, part.object, staging.get(), 0, 0,
                              part.bytes));
    enqueueRead(staging.get(), part.bytes, copy);
  } else if (image.type) {
    enqueue(std::bind_front(next.clEnqueueReadImage, queue, part.object, CL_FALSE, corner.data(),
                            region.data(), 0, 0, copy));
  } else {
    enqueueRead(part.object, part.bytes, copy);
  }
}

} // namespace unspill::device
