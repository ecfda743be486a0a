// The few parts of NVIDIA's driver and of CUPTI that the library uses. The layouts are those of
// their binary interfaces; test/device/cuda/layouts.cu holds them against the toolkit's headers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace unspill::injection {

/// Zero for success.
using Result = int;
using Address = std::uint64_t;
using Handle = void *;

inline constexpr std::uintptr_t perThreadStream = 2;

inline constexpr int driverDomain = 1;
inline constexpr int resourceDomain = 3;
inline constexpr std::uint32_t contextEnding = 2;
inline constexpr std::uint32_t moduleLoaded = 6;
inline constexpr int kernelActivity = 10;
inline constexpr std::uint32_t forcedFlush = 1;

/// A call of the driver, as a callback gets it before and after.
struct Call {
  int isExit;
  const char *function;
  /// A struct of the function's parameters, in their order.
  const void *parameters;
  const Result *result;
  const char *symbol;
  Handle context;
};

struct Cubin {
  std::uint32_t id;
  std::size_t size;
  const char *bytes;
};

struct Resource {
  Handle context;
  Handle stream;
  const Cubin *cubin;
};

struct Shape {
  unsigned grid[3];
  unsigned block[3];
  unsigned sharedBytes;
};

/// Of cuLaunchKernel and cuLaunchCooperativeKernel.
struct LaunchParameters {
  Handle function;
  Shape shape;
  Handle stream;
  void **arguments;
};

/// Of cuLaunchKernelEx.
struct ExtendedLaunchParameters {
  const Shape *shape;
  Handle function;
  void **arguments;
};

/// The start of the record of a kernel's run, which every version of CUPTI has kept.
struct KernelRecord {
  int kind;
  char unusedSettings[12];
  std::uint64_t start;
  std::uint64_t end;
  char unusedSizes[72];
  const char *symbol;
};

struct Driver {
  Result (*cuCtxGetDevice)(int *device);
  Result (*cuCtxSynchronize)();
  Result (*cuDeviceGetName)(char *name, int size, int device);
  Result (*cuFuncGetModule)(Handle *module, Handle function);
  Result (*cuFuncGetParamInfo)(Handle function, std::size_t index, std::size_t *offset,
                               std::size_t *size);
  Result (*cuGetErrorName)(Result error, const char **name);
  Result (*cuKernelGetFunction)(Handle *function, Handle kernel);
  Result (*cuMemcpy)(Address to, Address from, std::size_t size);
  Result (*cuMemsetD8Async)(Address start, unsigned char value, std::size_t size, Handle stream);
  Result (*cuModuleGetGlobal_v2)(Address *start, std::size_t *size, Handle module,
                                 const char *name);
  Result (*cuStreamSynchronize)(Handle stream);
};

struct Cupti {
  using Callback = void (*)(void *user, int domain, std::uint32_t id, const void *data);
  using BufferRequest = void (*)(std::uint8_t **buffer, std::size_t *size, std::size_t *records);
  using BufferReturn = void (*)(Handle context, std::uint32_t stream, std::uint8_t *buffer,
                                std::size_t size, std::size_t used);

  Result (*cuptiActivityEnable)(int kind);
  Result (*cuptiActivityFlushAll)(std::uint32_t flags);
  Result (*cuptiActivityGetNextRecord)(std::uint8_t *buffer, std::size_t used,
                                       KernelRecord **record);
  Result (*cuptiActivityRegisterCallbacks)(BufferRequest request, BufferReturn done);
  Result (*cuptiEnableDomain)(std::uint32_t enable, Handle subscriber, int domain);
  Result (*cuptiGetResultString)(Result error, const char **name);
  Result (*cuptiSubscribe)(Handle *subscriber, Callback callback, void *user);
};

/// Each loads its library at the first call, and throws if that is missing or too old.
const Driver &driver();
const Cupti &cupti();

/// Such as CUDA_ERROR_ILLEGAL_ADDRESS.
std::string nameOfError(Result error);
/// Throws unless `result`, which is CUPTI's, is a success.
void checkCupti(Result result);

} // namespace unspill::injection
