// Stands in for NVIDIA's driver and for CUPTI, as far as the injection library uses them. The
// application's executable, which must not be position-independent, is its one module.
#include "fake_cuda.h"
#include "injection/Cuda.h"

#include <dlfcn.h>
#include <elf.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>
#include <string_view>
#include <vector>

using namespace unspill::injection;

Index threadIdx, blockIdx, blockDim;

namespace {

constexpr Result notFound = 500, illegalAddress = 700;

Cupti::Callback callback = nullptr;
void *subscriberData = nullptr;
Cupti::BufferRequest requestBuffer = nullptr;
Cupti::BufferReturn returnBuffer = nullptr;
std::vector<KernelRecord> records;
Result fault = 0;

const std::string &executable() {
  static const std::string bytes = [] {
    std::ostringstream stream;
    stream << std::ifstream("/proc/self/exe", std::ios::binary).rdbuf();
    return stream.str();
  }();
  return bytes;
}

template <typename Record> const Record *recordsAt(std::uint64_t offset) {
  return reinterpret_cast<const Record *>(executable().data() + offset);
}

void *pointerTo(Address address) {
  return reinterpret_cast<void *>(address); // NOLINT(performance-no-int-to-ptr)
}

void initialize() {
  static bool isDone = false;
  const char *path = std::getenv("CUDA_INJECTION64_PATH");
  if (isDone || !path)
    return;
  isDone = true;
  reinterpret_cast<int (*)()>(dlsym(dlopen(path, RTLD_NOW), "InitializeInjection"))();
  const Cubin cubin{1, executable().size(), executable().data()};
  const Resource resource{nullptr, nullptr, &cubin};
  if (callback)
    callback(subscriberData, resourceDomain, moduleLoaded, &resource);
}

template <typename Work> void traced(Call call, const Work &work) {
  initialize();
  const Result success = 0;
  if (callback)
    callback(subscriberData, driverDomain, 0, &call);
  work();
  call.isExit = 1;
  call.result = &success;
  if (callback)
    callback(subscriberData, driverDomain, 0, &call);
}

} // namespace

void *fakeAllocate(unsigned long bytes) {
  void *memory = nullptr;
  const struct {
    void **memory;
    std::size_t bytes;
  } parameters{&memory, bytes};
  traced({0, "cuMemAlloc_v2", &parameters},
         [&] { memory = std::memset(std::malloc(bytes), getpid(), bytes); });
  return memory;
}

void fakeLaunch(const FakeLaunch &launch) {
  Dl_info kernel{};
  dladdr(launch.kernel, &kernel);
  const LaunchParameters parameters{const_cast<FakeLaunch *>(&launch),
                                    {{launch.grid, 1, 1}, {launch.block, 1, 1}, launch.sharedBytes},
                                    nullptr,
                                    launch.arguments};
  traced({0, "cuLaunchKernel", &parameters, nullptr, kernel.dli_sname}, [&] {
    blockDim = {launch.block, 1, 1};
    for (blockIdx.x = 0; blockIdx.x < launch.grid; ++blockIdx.x)
      for (threadIdx.x = 0; threadIdx.x < launch.block; ++threadIdx.x)
        launch.runThread(launch.closure);
    records.push_back({kernelActivity, {}, 1, 1 + launch.nanoseconds, {}, kernel.dli_sname});
  });
}

void fakeFault() { fault = illegalAddress; }

int fakeRunNumber() {
  static const int number = [] {
    std::ofstream file(std::getenv("FAKE_RUNS"), std::ios::app | std::ios::ate);
    const int earlier = static_cast<int>(file.tellp());
    file << '.';
    return earlier;
  }();
  return number;
}

extern "C" {

Result cuCtxGetDevice(int *device) { return *device = 0; }
Result cuCtxSynchronize() { return fault; }
Result cuStreamSynchronize(Handle) { return fault; }
Result cuKernelGetFunction(Handle *, Handle) { return notFound; }

Result cuDeviceGetName(char *name, int size, int) {
  std::snprintf(name, size, "Fake GPU");
  return 0;
}

Result cuFuncGetModule(Handle *module, Handle function) {
  *module = function;
  return 0;
}

Result cuFuncGetParamInfo(Handle function, std::size_t index, std::size_t *, std::size_t *size) {
  const auto &launch = *static_cast<const FakeLaunch *>(function);
  if (index >= launch.count)
    return notFound;
  *size = launch.sizes[index];
  return 0;
}

Result cuGetErrorName(Result, const char **name) {
  *name = "CUDA_ERROR_ILLEGAL_ADDRESS";
  return 0;
}

Result cuMemcpy(Address to, Address from, std::size_t size) {
  std::memcpy(pointerTo(to), pointerTo(from), size);
  return 0;
}

Result cuMemsetD8Async(Address start, unsigned char value, std::size_t size, Handle) {
  std::memset(pointerTo(start), value, size);
  return 0;
}

/// A variable is the device's if it is a mark or its name starts with d_.
Result cuModuleGetGlobal_v2(Address *start, std::size_t *size, Handle, const char *wanted) {
  const std::string_view name = wanted;
  if (!name.starts_with("d_") && name.find("unspill_mark_") == std::string_view::npos)
    return notFound;
  const Elf64_Ehdr &header = *recordsAt<Elf64_Ehdr>(0);
  const auto *sections = recordsAt<Elf64_Shdr>(header.e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header.e_shnum; ++table)
    for (std::size_t at = 0; table->sh_type == SHT_SYMTAB && at < table->sh_size;
         at += sizeof(Elf64_Sym)) {
      const Elf64_Sym &symbol = *recordsAt<Elf64_Sym>(table->sh_offset + at);
      if (name == recordsAt<char>(sections[table->sh_link].sh_offset + symbol.st_name)) {
        *start = symbol.st_value;
        *size = symbol.st_size;
        return 0;
      }
    }
  return notFound;
}

Result cuptiEnableDomain(std::uint32_t, Handle, int) { return 0; }
Result cuptiActivityEnable(int) { return 0; }

Result cuptiGetResultString(Result, const char **name) {
  *name = "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED";
  return 0;
}

Result cuptiSubscribe(Handle *, Cupti::Callback given, void *data) {
  if (std::getenv("FAKE_PROFILER"))
    return notFound;
  callback = given;
  subscriberData = data;
  return 0;
}

Result cuptiActivityRegisterCallbacks(Cupti::BufferRequest request, Cupti::BufferReturn done) {
  requestBuffer = request;
  returnBuffer = done;
  return 0;
}

Result cuptiActivityFlushAll(std::uint32_t) {
  std::uint8_t *buffer = nullptr;
  std::size_t size = 0, most = 0;
  requestBuffer(&buffer, &size, &most);
  const std::size_t used = records.size() * sizeof(KernelRecord);
  std::memcpy(buffer, records.data(), used);
  returnBuffer(nullptr, 0, buffer, size, used);
  return 0;
}

Result cuptiActivityGetNextRecord(std::uint8_t *buffer, std::size_t used, KernelRecord **record) {
  *record = *record ? *record + 1 : reinterpret_cast<KernelRecord *>(buffer);
  return reinterpret_cast<std::uint8_t *>(*record) < buffer + used ? 0 : notFound;
}

} // extern "C"
