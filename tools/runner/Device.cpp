#include "runner/Device.h"

#include <algorithm>
#include <cctype>
#include <sstream>

namespace unspill::device {
namespace {

std::string lowered(std::string text) {
  for (char &c : text)
    c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::string fullName(const cl::Device &device) {
  cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
  return device.getInfo<CL_DEVICE_NAME>() + " (" + platform.getInfo<CL_PLATFORM_NAME>() + ", " +
         platform.getInfo<CL_PLATFORM_ICD_SUFFIX_KHR>() + ")";
}

std::vector<cl::Device> allDevices() {
  std::vector<cl::Platform> platforms;
  cl_uint count = 0;
  if (clGetPlatformIDs(0, nullptr, &count) == CL_SUCCESS && count > 0)
    cl::Platform::get(&platforms);
  std::vector<cl::Device> all;
  for (const cl::Platform &platform : platforms) {
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    all.insert(all.end(), devices.begin(), devices.end());
  }
  return all;
}

cl::Device choose(const std::string &choice) {
  std::vector<cl::Device> devices = allDevices();
  if (devices.empty())
    throw std::runtime_error("there is no OpenCL device; install a driver, or PoCL to run on the "
                             "CPU (Debian: pocl-opencl-icd)");
  if (choice.empty()) {
    auto gpu = std::ranges::find_if(devices, [](const cl::Device &device) {
      return device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_GPU;
    });
    return gpu == devices.end() ? devices.front() : *gpu;
  }
  bool isNumber = choice.find_first_not_of("0123456789") == std::string::npos;
  std::string list;
  for (std::size_t index = 0; index < devices.size(); ++index) {
    std::string name = fullName(devices[index]);
    if (isNumber ? choice == std::to_string(index)
                 : lowered(name).find(lowered(choice)) != std::string::npos)
      return devices[index];
    list += "\n  " + std::to_string(index) + ": " + name;
  }
  throw std::runtime_error("no OpenCL device matches '" + choice +
                           "'; these are installed:" + list);
}

std::string firstError(const std::string &log) {
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);)
    if (line.find("error") != std::string::npos)
      return line;
  return log.substr(0, log.find('\n'));
}

/// The number in front of the first `unit` in `text`, as in "Used 32 registers"; -1 without one.
std::int64_t figureBefore(std::string_view text, std::string_view unit) {
  std::size_t end = text.find(unit);
  if (end == std::string_view::npos)
    return -1;
  std::size_t start = text.find_last_not_of("0123456789", end - 1) + 1;
  return start < end ? std::stoll(std::string(text.substr(start, end - start))) : -1;
}

void readNvidiaLog(std::string_view log, Resources &resources) {
  std::size_t start = log.find("Function properties for " + resources.kernel + "\n");
  if (start == std::string_view::npos)
    return;
  resources.scratchBytes = figureBefore(log.substr(start), " bytes stack frame");
  resources.registers = figureBefore(log.substr(start), " registers");
}

} // namespace

Device::Device(const std::string &choice)
    : device(choose(choice)), context(device), queue(context, device, CL_QUEUE_PROFILING_ENABLE),
      isNvidia(device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") !=
               std::string::npos) {}

const cl::Program &Device::build(const Code &code) {
  if (auto found = programs.find(code); found != programs.end())
    return found->second;
  std::string options = isNvidia ? "-cl-kernel-arg-info -cl-nv-verbose" : "-cl-kernel-arg-info";
  for (const std::string &option : code.options) {
    // The options may have been recorded on another vendor's device.
    if (isNvidia || !option.starts_with("-cl-nv-"))
      options += " " + option;
  }
  cl::Program program(context, code.source);
  try {
    program.build(device, options.c_str());
  } catch (const cl::Error &error) {
    std::string cause = firstError(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
    throw std::runtime_error(cause.empty() ? describe(error) : cause);
  }
  return programs.emplace(code, program).first->second;
}

std::vector<Resources> Device::resources(const Code &code) {
  cl::Program program = build(code);
  std::vector<cl::Kernel> kernels;
  if (program.getInfo<CL_PROGRAM_NUM_KERNELS>() > 0)
    program.createKernels(&kernels);
  std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  std::vector<Resources> all;
  for (const cl::Kernel &kernel : kernels) {
    Resources &resources = all.emplace_back();
    resources.kernel = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
    resources.localBytes = kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device);
    // A CPU has a stack, not scratch memory, and PoCL gives a constant for it.
    if (isGpu())
      resources.scratchBytes = kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device);
    if (isNvidia)
      readNvidiaLog(log, resources);
    resources.whyUnknown = isGpu() ? "the driver does not tell" : "only GPUs have these figures";
  }
  return all;
}

std::string describe(const cl::Error &error) {
#define NAMED(code)                                                                                \
  {                                                                                                \
    code, #code                                                                                    \
  }
  static const std::map<cl_int, std::string> names = {NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
                                                      NAMED(CL_OUT_OF_RESOURCES),
                                                      NAMED(CL_OUT_OF_HOST_MEMORY),
                                                      NAMED(CL_IMAGE_FORMAT_NOT_SUPPORTED),
                                                      NAMED(CL_BUILD_PROGRAM_FAILURE),
                                                      NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
                                                      NAMED(CL_INVALID_VALUE),
                                                      NAMED(CL_INVALID_MEM_OBJECT),
                                                      NAMED(CL_INVALID_BUILD_OPTIONS),
                                                      NAMED(CL_INVALID_KERNEL_NAME),
                                                      NAMED(CL_INVALID_ARG_VALUE),
                                                      NAMED(CL_INVALID_ARG_SIZE),
                                                      NAMED(CL_INVALID_KERNEL_ARGS),
                                                      NAMED(CL_INVALID_WORK_GROUP_SIZE),
                                                      NAMED(CL_INVALID_WORK_ITEM_SIZE),
                                                      NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
                                                      NAMED(CL_INVALID_BUFFER_SIZE),
                                                      NAMED(CL_INVALID_IMAGE_SIZE),
                                                      NAMED(CL_INVALID_OPERATION)};
#undef NAMED
  auto name = names.find(error.err());
  return std::string(error.what()) + " returned " +
         (name == names.end() ? std::to_string(error.err()) : name->second);
}

} // namespace unspill::device
