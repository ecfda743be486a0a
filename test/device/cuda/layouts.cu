// Compiles only if the injection library's declarations match the toolkit's.
#include "injection/Cuda.h"

#include <cupti.h>

using namespace unspill::injection;

#define SAME_PLACE(Ours, ours, Theirs, theirs)                                                     \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs))

static_assert(driverDomain == CUPTI_CB_DOMAIN_DRIVER_API);
static_assert(resourceDomain == CUPTI_CB_DOMAIN_RESOURCE);
static_assert(contextEnding == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
static_assert(moduleLoaded == CUPTI_CBID_RESOURCE_MODULE_LOADED);
static_assert(kernelActivity == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
static_assert(forcedFlush == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
static_assert(CUPTI_API_ENTER == 0);

SAME_PLACE(Call, function, CUpti_CallbackData, functionName);
SAME_PLACE(Call, parameters, CUpti_CallbackData, functionParams);
SAME_PLACE(Call, result, CUpti_CallbackData, functionReturnValue);
SAME_PLACE(Call, symbol, CUpti_CallbackData, symbolName);
SAME_PLACE(Call, context, CUpti_CallbackData, context);
SAME_PLACE(Resource, cubin, CUpti_ResourceData, resourceDescriptor);
SAME_PLACE(Cubin, size, CUpti_ModuleResourceData, cubinSize);
SAME_PLACE(Cubin, bytes, CUpti_ModuleResourceData, pCubin);

SAME_PLACE(Shape, block, CUlaunchConfig, blockDimX);
SAME_PLACE(Shape, sharedBytes, CUlaunchConfig, sharedMemBytes);
SAME_PLACE(LaunchParameters, shape, cuLaunchKernel_params, gridDimX);
SAME_PLACE(LaunchParameters, arguments, cuLaunchKernel_params, kernelParams);
SAME_PLACE(LaunchParameters, arguments, cuLaunchCooperativeKernel_params, kernelParams);
SAME_PLACE(ExtendedLaunchParameters, function, cuLaunchKernelEx_params, f);
SAME_PLACE(ExtendedLaunchParameters, arguments, cuLaunchKernelEx_params, kernelParams);

SAME_PLACE(KernelRecord, start, CUpti_ActivityKernel9, start);
SAME_PLACE(KernelRecord, end, CUpti_ActivityKernel9, end);
SAME_PLACE(KernelRecord, symbol, CUpti_ActivityKernel9, name);
#if CUDA_VERSION >= 13000
SAME_PLACE(KernelRecord, start, CUpti_ActivityKernel10, start);
SAME_PLACE(KernelRecord, end, CUpti_ActivityKernel10, end);
SAME_PLACE(KernelRecord, symbol, CUpti_ActivityKernel10, name);
#endif
