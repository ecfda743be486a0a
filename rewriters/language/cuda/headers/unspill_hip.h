// What hipcc declares before it reads a file, and the header that every file then includes.
#ifndef __AMDGCN_WAVEFRONT_SIZE
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif

#include <__clang_hip_runtime_wrapper.h>
#include <hip/hip_runtime.h>

// Older headers make these members of a template. Clang puts such a constant on the device at its
// first use, and a precompiled header that follows this one does not keep that change.
static inline __device__ unsigned __unspill_use_coordinates() {
  return threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z +
         blockDim.x + blockDim.y + blockDim.z + gridDim.x + gridDim.y + gridDim.z;
}
