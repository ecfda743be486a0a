// What a test's application includes in place of the CUDA runtime, so that a host compiler builds
// it and its kernels run on the CPU, one thread after another. It includes nothing, to build fast.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's own names.
#define __CUDACC__
#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static
// NOLINTEND(bugprone-reserved-identifier)

struct Index {
  unsigned x, y, z;
};
extern Index threadIdx, blockIdx, blockDim;

struct FakeLaunch {
  void *kernel;
  unsigned grid, block, sharedBytes;
  unsigned count;
  void **arguments;
  const unsigned long *sizes;
  /// What CUPTI will say that it took.
  unsigned long nanoseconds;
  void (*runThread)(void *closure);
  void *closure;
};

/// The memory holds other garbage in each run.
void *fakeAllocate(unsigned long bytes);
void fakeLaunch(const FakeLaunch &launch);
/// Makes the running launch fail.
void fakeFault();
/// Counts the runs of all versions in the file that FAKE_RUNS names, from 0.
int fakeRunNumber();

template <class Type> Type atomicAdd(Type *sum, Type term) { return (*sum += term) - term; }

#ifndef NANOSECONDS
#define NANOSECONDS 100000
#endif

template <class... Types>
void launch(void (*kernel)(Types...), unsigned grid, unsigned block, unsigned sharedBytes,
            Types... values) {
  void *arguments[] = {static_cast<void *>(&values)...};
  const unsigned long sizes[] = {sizeof(Types)...};
  auto run = [&] { kernel(values...); };
  fakeLaunch({reinterpret_cast<void *>(kernel), grid, block, sharedBytes, sizeof...(Types),
              arguments, sizes, NANOSECONDS,
              [](void *closure) { (*static_cast<decltype(run) *>(closure))(); }, &run});
}
