#include "runner/Stage.h"

#include "launch/Turns.h"
#include "runner/Contents.h"

#include <algorithm>
#include <cstring>

namespace unspill::device {
namespace {

cl::NDRange rangeOf(const Sizes &sizes) {
  switch (sizes.size()) {
  case 0:
    return cl::NullRange;
  case 1:
    return {sizes[0]};
  case 2:
    return {sizes[0], sizes[1]};
  default:
    return {sizes[0], sizes[1], sizes[2]};
  }
}

cl::array<cl::size_type, 3> regionOf(const Memory &memory) {
  Sizes region = imageRegion(memory.image);
  return {region[0], region[1], region[2]};
}

/// The size that the kernel requires, or else as many as 64 work-items that divide the range.
Sizes groupSizeFor(const Sizes &global, const cl::Kernel &kernel, const cl::Device &device) {
  auto required = kernel.getWorkGroupInfo<CL_KERNEL_COMPILE_WORK_GROUP_SIZE>(device);
  Sizes local;
  for (std::uint64_t extent : global) {
    std::uint64_t size = std::max<std::uint64_t>(64 / product(local), 1);
    while (extent % size != 0)
      --size;
    local.push_back(required[0] ? required.at(local.size()) : size);
  }
  return local;
}

std::string_view channelTypeName(cl_channel_type type) {
  switch (type) {
  case CL_FLOAT:
    return "float";
  case CL_HALF_FLOAT:
    return "half";
  case CL_SIGNED_INT32:
    return "int";
  case CL_UNSIGNED_INT32:
    return "uint";
  case CL_SNORM_INT16:
  case CL_SIGNED_INT16:
    return "short";
  case CL_UNORM_INT16:
  case CL_UNSIGNED_INT16:
    return "ushort";
  default:
    return "uchar";
  }
}

/// Drivers give a typedef's name, so the device is asked what storing 0.5 in one writes.
std::string_view resolveTypedef(Device &device, Code code, const std::string &name) {
  code.source +=
      "\n__kernel void unspill_probe(__global " + name + " *p) { *p = (" + name + ")0.5f; }\n";
  try {
    std::string bytes(128, '\0');
    cl::Buffer buffer(device.context, CL_MEM_COPY_HOST_PTR, bytes.size(), bytes.data());
    cl::Kernel probe(device.build(code), "unspill_probe");
    probe.setArg(0, buffer);
    device.queue.enqueueNDRangeKernel(probe, cl::NullRange, {1});
    device.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes.size(), bytes.data());
    for (std::string_view real : {"float", "double"}) {
      std::vector<std::uint8_t> half = encodeNumber("0.5", *findScalarType(real));
      if (std::memcmp(half.data(), bytes.data(), half.size()) == 0)
        return real;
    }
  } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): a struct, compared as bytes.
  }
  return "uchar";
}

/// `code`, built so that each operation is rounded by itself.
Code unfused(Code code) {
  code.source.insert(0, "#pragma OPENCL FP_CONTRACT OFF\n");
  if (std::erase(code.options, "-cl-fast-relaxed-math") > 0)
    code.source.insert(0, "#define __FAST_RELAXED_MATH__ 1\n");
  std::erase(code.options, "-cl-unsafe-math-optimizations");
  std::erase(code.options, "-cl-mad-enable");
  return code;
}

} // namespace

Stage::Stage(Device &device, Launch given, Code code, bool chooseGroupSize)
    : device(device), launch(std::move(given)), original(std::move(code)) {
  Results inputs;
  for (const Memory &memory : launch.memories)
    objects.push_back(create(memory, inputs.emplace_back(contentsOf(memory))));
  for (const Argument &argument : launch.arguments) {
    cl::Memory &view = views.emplace_back();
    cl::Sampler &sampler = samplers.emplace_back();
    if (argument.kind == ArgumentKind::Memory) {
      view = objects.at(argument.memory).memory;
      cl_buffer_region part{argument.offset, argument.bytes};
      if (argument.bytes != launch.memories[argument.memory].bytes)
        view = cl::Buffer(view(), true).createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &part);
    } else if (argument.kind == ArgumentKind::Sampler) {
      cl_uint state[3] = {};
      std::memcpy(state, argument.value.data(), std::min(sizeof state, argument.value.size()));
      sampler = cl::Sampler(device.context, state[0], state[1], state[2]);
    }
  }
  if (chooseGroupSize && launch.local.empty())
    launch.local = groupSizeFor(launch.global, bind(original), device.device);
  expected = resultsOf(original);
  wrote = expected != inputs;
}

Stage::Object Stage::create(const Memory &memory, const std::string &contents) {
  cl::Buffer inputs(device.context, CL_MEM_READ_WRITE, memory.bytes);
  device.queue.enqueueWriteBuffer(inputs, CL_TRUE, 0, memory.bytes, contents.data());
  const ImageShape &shape = memory.image;
  cl::Buffer buffer;
  if (!shape.type || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER)
    buffer = cl::Buffer(device.context, CL_MEM_READ_WRITE, memory.bytes);
  if (!shape.type)
    return {buffer, inputs};
  cl_image_format format{shape.channelOrder, shape.channelType};
  cl_image_desc description{shape.type, shape.width, shape.height, shape.depth, shape.layers};
  description.buffer = buffer();
  cl_int status = CL_SUCCESS;
  cl::Memory image(
      clCreateImage(device.context(), CL_MEM_READ_WRITE, &format, &description, nullptr, &status),
      false);
  if (status != CL_SUCCESS)
    throw cl::Error(status, "clCreateImage");
  return {image, inputs};
}

cl::Kernel Stage::bind(const Code &code, unsigned extra) {
  cl::Kernel kernel(device.build(code), launch.kernel.c_str());
  if (cl_uint count = kernel.getInfo<CL_KERNEL_NUM_ARGS>() - extra;
      count != launch.arguments.size())
    throw std::runtime_error("it takes " + std::to_string(count) +
                             " arguments and the launch has " +
                             std::to_string(launch.arguments.size()));
  for (cl_uint index = 0; index < launch.arguments.size(); ++index) {
    const Argument &argument = launch.arguments[index];
    auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    bool isObject =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    std::string label = "argument " + std::to_string(index) + " ('" +
                        kernel.getArgInfo<CL_KERNEL_ARG_NAME>(index) + "')";
    // The driver would follow the value as a pointer.
    if (isObject && argument.kind == ArgumentKind::Value &&
        argument.value != std::vector<std::uint8_t>(sizeof(cl_mem)))
      throw std::runtime_error(label + " needs a buffer or an image, and the launch has none");
    try {
      switch (argument.kind) {
      case ArgumentKind::Value:
        kernel.setArg(index, argument.value.size(), argument.value.data());
        break;
      case ArgumentKind::Local:
        kernel.setArg(index, argument.bytes, nullptr);
        break;
      case ArgumentKind::Memory:
        kernel.setArg(index, views[index]);
        break;
      case ArgumentKind::Sampler:
        kernel.setArg(index, samplers[index]);
        break;
      }
    } catch (const cl::Error &error) {
      throw std::runtime_error(label + " does not fit: " + describe(error));
    }
  }
  return kernel;
}

double Stage::run(const cl::Kernel &kernel) {
  for (std::size_t index = 0; index < objects.size(); ++index) {
    const Memory &memory = launch.memories[index];
    const Object &object = objects[index];
    cl_int status =
        memory.image.type
            ? clEnqueueCopyBufferToImage(device.queue(), object.inputs(), object.memory(), 0,
                                         cl::array<cl::size_type, 3>{}.data(),
                                         regionOf(memory).data(), 0, nullptr, nullptr)
            : clEnqueueCopyBuffer(device.queue(), object.inputs(), object.memory(), 0, 0,
                                  memory.bytes, 0, nullptr, nullptr);
    if (status != CL_SUCCESS)
      throw cl::Error(status, "copying the inputs");
  }
  cl::Event event;
  device.queue.enqueueNDRangeKernel(kernel, rangeOf(launch.offset), rangeOf(launch.global),
                                    rangeOf(launch.local), nullptr, &event);
  event.wait();
  return static_cast<double>(event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                             event.getProfilingInfo<CL_PROFILING_COMMAND_START>()) *
         1e-9;
}

std::string Stage::read(std::size_t index) {
  const Memory &memory = launch.memories[index];
  std::string bytes(memory.bytes, '\0');
  cl_mem object = objects[index].memory();
  cl_int status = memory.image.type
                      ? clEnqueueReadImage(
                            device.queue(), object, CL_TRUE, cl::array<cl::size_type, 3>{}.data(),
                            regionOf(memory).data(), 0, 0, bytes.data(), 0, nullptr, nullptr)
                      : clEnqueueReadBuffer(device.queue(), object, CL_TRUE, 0, bytes.size(),
                                            bytes.data(), 0, nullptr, nullptr);
  if (status != CL_SUCCESS)
    throw cl::Error(status, "reading the results");
  return bytes;
}

const ScalarType &Stage::elementType(unsigned argument) {
  const ImageShape &image = launch.memories[launch.arguments[argument].memory].image;
  if (image.type)
    return *findScalarType(channelTypeName(image.channelType));
  std::string name = bind(original).getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(argument);
  name.resize(std::min(name.find('*'), name.size()));
  const ScalarType *type = findScalarType(name);
  return type ? *type : *findScalarType(resolveTypedef(device, original, name));
}

Stage::Results Stage::resultsOf(const Code &code) {
  run(bind(code));
  Results results;
  results.reserve(objects.size());
  for (std::size_t index = 0; index < objects.size(); ++index)
    results.push_back(read(index));
  return results;
}

Reply Stage::compare(const Results &wanted, const Results &results, double tolerance, Scale scale) {
  Reply reply;
  for (unsigned index = 0; index < launch.arguments.size(); ++index) {
    const Argument &argument = launch.arguments[index];
    if (argument.kind != ArgumentKind::Memory)
      continue;
    auto part = [&](std::string_view all) { return all.substr(argument.offset, argument.bytes); };
    std::string_view want = part(wanted[argument.memory]), got = part(results[argument.memory]);
    if (want == got)
      continue;
    const ScalarType &type = elementType(index);
    Comparison comparison = device::compare(want, got, type, tolerance, scale);
    reply.largestError = std::max(reply.largestError, comparison.largestError);
    if (const std::optional<Mismatch> &first = comparison.first) {
      reply.difference = std::string(type.name) + " " + std::to_string(first->index) + " of '" +
                         bind(original).getArgInfo<CL_KERNEL_ARG_NAME>(index) + "' (argument " +
                         std::to_string(index) + ") is " + first->actual + ", not " +
                         first->expected;
      break;
    }
  }
  return reply;
}

Reply Stage::compare(const Code &code, double tolerance, bool packsBits) {
  const Results results = resultsOf(code);
  Reply strict = compare(expected, results, tolerance, Scale::Own);
  bool needsEquality = packsBits && tolerance < 0;
  if (strict.difference.empty() && (strict.largestError == 0 || !needsEquality))
    return strict;
  // A compiler may fuse other multiplications and additions in the two versions, which cancellation
  // magnifies. That is the cause only if the difference goes away when nothing is fused.
  Reply lenient = compare(expected, results, tolerance, Scale::Buffer);
  if (!lenient.difference.empty())
    return strict.difference.empty() ? lenient : strict;
  const Results unfusedOriginal = resultsOf(unfused(original));
  Reply plain =
      compare(unfusedOriginal, resultsOf(unfused(code)), needsEquality ? 0 : tolerance, Scale::Own);
  return plain.difference.empty() ? lenient : plain;
}

std::vector<std::uint32_t> Stage::probe(const Code &code, std::size_t count) {
  std::vector<std::uint32_t> marks(count);
  std::size_t bytes = count * sizeof marks[0];
  cl::Buffer buffer(device.context, CL_MEM_COPY_HOST_PTR, bytes, marks.data());
  cl::Kernel kernel = bind(code, 1);
  kernel.setArg(launch.arguments.size(), buffer);
  run(kernel);
  device.queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, marks.data());
  return marks;
}

std::vector<Timing> Stage::time(const std::vector<Code> &codes) {
  std::vector<cl::Kernel> kernels;
  kernels.reserve(codes.size());
  for (const Code &code : codes)
    run(kernels.emplace_back(bind(code)));
  return timeInTurns(codes.size(), {}, [&](std::size_t index) { return run(kernels[index]); });
}

} // namespace unspill::device
