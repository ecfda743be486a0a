// The OpenCL layer behind `unspill record`. Every call goes on to the driver as it came, and no
// failure to record reaches the program. The layer never waits for the device, and holds no lock
// while it calls the driver: what a queue waits for may be up to the thread that is calling.
#include "recorder/Journal.h"
#include "recorder/Tracker.h"

#include <CL/cl_layer.h>

#include <cstring>

namespace unspill::device {

cl_icd_dispatch next;

namespace {

cl_icd_dispatch ours;

// Never destroyed: programs call OpenCL from their exit handlers.
Tracker &tracker = *new Tracker;

template <typename Action> void quietly(Action action) {
  try {
    action();
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): the program comes first.
  }
}

/// Wraps the call `Entry`, which creates an object, so that `Note` hears of the object.
template <auto Entry, auto Note> struct Creation;
template <typename Object, typename... Parameters, Object (*cl_icd_dispatch::*Entry)(Parameters...),
          auto Note>
struct Creation<Entry, Note> {
  static Object call(Parameters... arguments) {
    Object object = (next.*Entry)(arguments...);
    if (object)
      quietly([&] { Note(object); });
    return object;
  }
};

template <auto Note, auto... Entries> void watch() {
  ((ours.*Entries = Creation<Entries, Note>::call), ...);
}

void noteMemory(cl_mem memory) {
  tracker.addMemory(memory);
  next.clSetMemObjectDestructorCallback(
      memory, [](cl_mem gone, void *) { tracker.removeMemory(gone); }, nullptr);
}

void noteSampler(cl_sampler sampler) {
  const cl_sampler_info names[] = {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE,
                                   CL_SAMPLER_FILTER_MODE};
  std::vector<std::uint8_t> state(sizeof names);
  for (std::size_t i = 0; i < std::size(names); ++i)
    next.clGetSamplerInfo(sampler, names[i], sizeof(cl_uint), &state[i * sizeof(cl_uint)], nullptr);
  tracker.addSampler(sampler, std::move(state));
}

void noteKernel(cl_kernel kernel) {
  cl_program program = nullptr;
  next.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void *>(&program),
                       nullptr);
  std::size_t size = 0;
  next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size);
  std::vector<char> name(size + 1);
  next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name.data(), nullptr);
  tracker.addKernel(kernel, program, name.data());
}

void noteSourceless(cl_program program) {
  tracker.setBuild(program, {});
  Journal::get()->append({EventKind::NoSource});
}

cl_program createProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                   const std::size_t *lengths, cl_int *status) {
  cl_program program = next.clCreateProgramWithSource(context, count, strings, lengths, status);
  if (program)
    quietly([&] {
      // If the source cannot be stored, the program must not pass for an earlier one.
      tracker.setBuild(program, {});
      std::string source;
      for (cl_uint i = 0; i < count; ++i)
        source.append(strings[i], lengths && lengths[i] ? strnlen(strings[i], lengths[i])
                                                        : std::strlen(strings[i]));
      tracker.setBuild(program, {.source = Journal::get()->store(source, ".cl")});
    });
  return program;
}

using Notify = void (*)(cl_program, void *);

cl_int buildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                    const char *options, Notify notify, void *data) {
  // First, because `notify` may already create the kernels.
  RecordedBuild earlier;
  std::optional<RecordedBuild> build;
  quietly([&] {
    earlier = tracker.buildOf(program);
    build = tracker.addBuild(program, program, options ? options : "");
  });
  cl_int status = next.clBuildProgram(program, count, devices, options, notify, data);
  quietly([&] {
    // A call that is refused, as it is while the program has kernels, leaves the last build.
    if (status != CL_SUCCESS)
      tracker.setBuild(program, earlier);
    else if (build)
      Journal::get()->append({EventKind::Built, *build});
  });
  return status;
}

cl_int compileProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, cl_uint headerCount, const cl_program *headers,
                      const char **headerNames, Notify notify, void *data) {
  quietly(
      [&] { tracker.addBuild(program, headerCount ? nullptr : program, options ? options : ""); });
  return next.clCompileProgram(program, count, devices, options, headerCount, headers, headerNames,
                               notify, data);
}

cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id *devices,
                       const char *options, cl_uint inputCount, const cl_program *inputs,
                       Notify notify, void *data, cl_int *status) {
  cl_program program = next.clLinkProgram(context, count, devices, options, inputCount, inputs,
                                          notify, data, status);
  if (program)
    quietly([&] {
      if (auto build = tracker.addBuild(program, inputCount == 1 ? *inputs : nullptr, std::nullopt))
        Journal::get()->append({EventKind::Built, *build});
      else
        noteSourceless(program);
    });
  return program;
}

cl_int createKernelsInProgram(cl_program program, cl_uint capacity, cl_kernel *kernels,
                              cl_uint *count) {
  cl_uint created = 0;
  if (!count)
    count = &created;
  cl_int status = next.clCreateKernelsInProgram(program, capacity, kernels, count);
  for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count; ++i)
    quietly([&] { noteKernel(kernels[i]); });
  return status;
}

cl_kernel cloneKernel(cl_kernel kernel, cl_int *status) {
  cl_kernel clone = next.clCloneKernel(kernel, status);
  if (clone)
    quietly([&] { tracker.addClone(clone, kernel); });
  return clone;
}

cl_int setKernelArg(cl_kernel kernel, cl_uint index, std::size_t size, const void *value) {
  cl_int status = next.clSetKernelArg(kernel, index, size, value);
  if (status == CL_SUCCESS)
    quietly([&] { tracker.setArgument(kernel, index, size, value); });
  return status;
}

cl_int setKernelArgSvmPointer(cl_kernel kernel, cl_uint index, const void *value) {
  cl_int status = next.clSetKernelArgSVMPointer(kernel, index, value);
  if (status == CL_SUCCESS)
    quietly([&] { tracker.setSharedVirtualMemory(kernel, index); });
  return status;
}

/// `enqueue` makes the program's call, with the wait list that it is given.
template <typename Enqueue>
cl_int launch(cl_command_queue queue, cl_kernel kernel, const Range &range, cl_uint waitCount,
              const cl_event *waitList, Enqueue enqueue) {
  std::optional<Novelty> novelty;
  std::optional<Snapshot> snapshot;
  if (!range.global.empty() && (waitCount != 0) == (waitList != nullptr))
    quietly([&] {
      auto list = [](std::span<const std::size_t> sizes) {
        return Sizes(sizes.begin(), sizes.end());
      };
      novelty = tracker.addLaunch(kernel, range);
      if (novelty && novelty->snapshot)
        snapshot.emplace(Launch{novelty->history->name, list(range.global), list(range.local),
                                list(range.offset)},
                         novelty->arguments, queue, std::span(waitList, waitCount));
    });
  // The reads wait for all that the kernel was to wait for.
  cl_event read = snapshot ? snapshot->lastRead() : nullptr;
  cl_int status = read ? enqueue(1, &read) : enqueue(waitCount, waitList);
  if (novelty)
    quietly([&] {
      if (status != CL_SUCCESS) {
        tracker.removeLaunch(*novelty);
        if (snapshot)
          snapshot->discard();
        return;
      }
      if (snapshot)
        novelty->build.launches.push_back(snapshot->recorded());
      Journal::get()->append({EventKind::Built, novelty->build});
    });
  return status;
}

cl_int enqueueKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const std::size_t *offset, const std::size_t *global, const std::size_t *local,
                     cl_uint waitCount, const cl_event *waitList, cl_event *event) {
  auto span = [&](const std::size_t *sizes) {
    return std::span(sizes, sizes && dimensions <= 3 ? dimensions : 0);
  };
  return launch(queue, kernel, {span(global), span(local), span(offset)}, waitCount, waitList,
                [&](cl_uint count, const cl_event *events) {
                  return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                     local, count, events, event);
                });
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                   const cl_event *waitList, cl_event *event) {
  const std::size_t one[] = {1};
  return launch(queue, kernel, {one, one}, waitCount, waitList,
                [&](cl_uint count, const cl_event *events) {
                  return next.clEnqueueTask(queue, kernel, count, events, event);
                });
}

void intercept() {
  using Table = cl_icd_dispatch;
  watch<noteMemory, &Table::clCreateBuffer, &Table::clCreateBufferWithProperties,
        &Table::clCreateSubBuffer, &Table::clCreateImage, &Table::clCreateImageWithProperties,
        &Table::clCreateImage2D, &Table::clCreateImage3D, &Table::clCreateFromGLBuffer,
        &Table::clCreateFromGLTexture>();
  watch<noteSampler, &Table::clCreateSampler, &Table::clCreateSamplerWithProperties>();
  watch<noteSourceless, &Table::clCreateProgramWithBinary, &Table::clCreateProgramWithIL,
        &Table::clCreateProgramWithBuiltInKernels>();
  watch<noteKernel, &Table::clCreateKernel>();
  ours.clCreateProgramWithSource = createProgramWithSource;
  ours.clBuildProgram = buildProgram;
  ours.clCompileProgram = compileProgram;
  ours.clLinkProgram = linkProgram;
  ours.clCreateKernelsInProgram = createKernelsInProgram;
  ours.clCloneKernel = cloneKernel;
  ours.clSetKernelArg = setKernelArg;
  ours.clSetKernelArgSVMPointer = setKernelArgSvmPointer;
  ours.clEnqueueNDRangeKernel = enqueueKernel;
  ours.clEnqueueTask = enqueueTask;
}

} // namespace
} // namespace unspill::device

cl_int clGetLayerInfo(cl_layer_info name, size_t capacity, void *value, size_t *size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value && capacity < sizeof version))
    return CL_INVALID_VALUE;
  if (value)
    std::memcpy(value, &version, sizeof version);
  if (size)
    *size = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint targetEntries, const cl_icd_dispatch *target, cl_uint *entries,
                   const cl_icd_dispatch **dispatch) {
  using namespace unspill::device;
  constexpr cl_uint known = sizeof(cl_icd_dispatch) / sizeof(void *);
  // A process may hold two loaders, but the layer has room for only one table.
  if (!target || !entries || !dispatch || !Journal::get() || next.clGetPlatformIDs)
    return CL_INVALID_VALUE;
  *entries = std::min(known, targetEntries);
  std::memcpy(&next, target, *entries * sizeof(void *));
  ours = next;
  intercept();
  *dispatch = &ours;
  quietly([] { Journal::get()->append({EventKind::Loaded}); });
  return CL_SUCCESS;
}
