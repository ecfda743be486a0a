#include "injection/Cuda.h"

#include "launch/Trace.h"

#include <dlfcn.h>

#include <sstream>
#include <stdexcept>

namespace unspill::injection {
namespace {

template <typename Function> void bind(void *library, Function *&function, const char *name) {
  function = reinterpret_cast<Function *>(dlsym(library, name));
  if (!function)
    throw std::runtime_error(std::string("CUDA 12.4 or later is needed, and this one has no ") +
                             name);
}

#define BIND(name) bind(library, functions.name, #name)

Driver loadDriver() {
  void *library = dlopen("libcuda.so.1", RTLD_LAZY);
  if (!library)
    throw std::runtime_error("NVIDIA's driver, libcuda.so.1, cannot be loaded");
  Driver functions{};
  BIND(cuCtxGetDevice);
  BIND(cuCtxSynchronize);
  BIND(cuDeviceGetName);
  BIND(cuFuncGetModule);
  BIND(cuFuncGetParamInfo);
  BIND(cuGetErrorName);
  BIND(cuKernelGetFunction);
  BIND(cuMemcpy);
  BIND(cuMemsetD8Async);
  BIND(cuModuleGetGlobal_v2);
  BIND(cuStreamSynchronize);
  return functions;
}

Cupti loadCupti() {
  const char *candidates = std::getenv(device::cuptiVariable);
  std::istringstream paths(candidates ? candidates : "");
  void *library = nullptr;
  for (std::string path; !library && std::getline(paths, path, ':');)
    library = dlopen(path.c_str(), RTLD_LAZY);
  if (!library)
    throw std::runtime_error("libcupti was not found; install the CUDA toolkit's CUPTI, and set "
                             "CUDA_HOME or put its nvcc on the PATH");
  Cupti functions{};
  BIND(cuptiActivityEnable);
  BIND(cuptiActivityFlushAll);
  BIND(cuptiActivityGetNextRecord);
  BIND(cuptiActivityRegisterCallbacks);
  BIND(cuptiEnableDomain);
  BIND(cuptiGetResultString);
  BIND(cuptiSubscribe);
  return functions;
}

#undef BIND

} // namespace

const Driver &driver() {
  static const Driver functions = loadDriver();
  return functions;
}

const Cupti &cupti() {
  static const Cupti functions = loadCupti();
  return functions;
}

std::string nameOfError(Result error) {
  const char *name = nullptr;
  driver().cuGetErrorName(error, &name);
  return name ? name : "CUDA error " + std::to_string(error);
}

void checkCupti(Result result) {
  if (result == 0)
    return;
  const char *name = "an unknown error";
  cupti().cuptiGetResultString(result, &name);
  throw std::runtime_error(std::string("CUPTI does not start (") + name +
                           "); it must know this GPU and driver, and no profiler may be using it");
}

} // namespace unspill::injection
