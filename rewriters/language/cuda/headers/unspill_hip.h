// What hipcc declares before it reads a file, and the header that every file then includes.
#ifndef __AMDGCN_WAVEFRONT_SIZE
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif

#include <__clang_hip_runtime_wrapper.h>
#include <hip/hip_runtime.h>
