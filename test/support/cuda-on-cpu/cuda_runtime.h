// Enough of CUDA to run small programs on a CPU. cucompare.py turns the syntax that is not C++
// into calls of namespace `cpu`, which runtime.cc defines. This file must stay valid C++14.
#pragma once
#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <limits>
#include <math.h>
#include <type_traits>
#include <utility>
#include <vector>

#define __global__
#define __device__
#define __host__
#define __constant__
#define __managed__
#define __grid_constant__
#define __forceinline__ inline
#define __noinline__
#define __maxnreg__(count)
#define __shared__ static __attribute__((section(".bss.cuda_shared")))
#define __align__(n) __attribute__((aligned(n)))

// clang-format off
#define CPU_VECTORS(name, T)                                                                       \
  struct name##1 { T x; };                                                                         \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };                                               \
  struct name##3 { T x, y, z; };                                                                   \
  struct alignas(sizeof(T) < 4 ? 4 * sizeof(T) : 16) name##4 { T x, y, z, w; };                    \
  inline name##1 make_##name##1(T x) { return {x}; }                                               \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; }                                       \
  inline name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                               \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
CPU_VECTORS(char, signed char) CPU_VECTORS(uchar, unsigned char)
CPU_VECTORS(short, short) CPU_VECTORS(ushort, unsigned short)
CPU_VECTORS(int, int) CPU_VECTORS(uint, unsigned)
CPU_VECTORS(long, long) CPU_VECTORS(ulong, unsigned long)
CPU_VECTORS(longlong, long long) CPU_VECTORS(ulonglong, unsigned long long)
CPU_VECTORS(float, float) CPU_VECTORS(double, double)

// Overloads and not templates, so that operands of different types convert as they do in CUDA.
#define CPU_MIN_MAX(R, A, B)                                                                       \
  inline R min(A a, B b) { return (R)b < (R)a ? b : a; }                                           \
  inline R max(A a, B b) { return (R)a < (R)b ? b : a; }
#define CPU_MIXED_MIN_MAX(Wide, Narrow)                                                            \
  CPU_MIN_MAX(Narrow, Narrow, Narrow) CPU_MIN_MAX(Wide, Wide, Wide)                                \
  CPU_MIN_MAX(Wide, Wide, Narrow) CPU_MIN_MAX(Wide, Narrow, Wide)
CPU_MIXED_MIN_MAX(unsigned, int) CPU_MIXED_MIN_MAX(unsigned long, long)
CPU_MIXED_MIN_MAX(unsigned long long, long long) CPU_MIXED_MIN_MAX(double, float)

struct dim3 {
  // clang-format on
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
extern uint3 threadIdx, blockIdx;
extern dim3 blockDim, gridDim;
constexpr int warpSize = 32;

enum cudaError_t { cudaSuccess };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice };
using cudaStream_t = void *;

namespace cpu {
// Calls `thread(closure)` once for each thread of the grid. A launch that a GPU would refuse, or
// that has a data race in shared memory or a divergent barrier, ends the process.
void runGrid(void (*thread)(void *), void *closure, dim3 grid, dim3 block, size_t sharedBytes);
template <class Thread> void callThread(void *closure) { (*static_cast<Thread *>(closure))(); }
template <class Thread>
void launch(Thread thread, dim3 grid, dim3 block, size_t sharedBytes = 0, cudaStream_t = nullptr) {
  runGrid(callThread<Thread>, &thread, grid, block, sharedBytes);
}

// The first statement of a kernel that has __launch_bounds__.
void checkBounds(unsigned threads, unsigned blocks = 0, unsigned clusters = 0);

unsigned lane();
// Waits for the lanes of `mask`, and replaces `value` with that of lane `source`.
void shuffle(unsigned mask, void *value, size_t bytes, unsigned source);
// Lanes outside the caller's segment of `width` are out of reach, and it keeps its own value.
template <class T> T shuffled(unsigned mask, T value, unsigned source, unsigned width) {
  shuffle(mask, &value, sizeof value, source / width == lane() / width ? source : lane());
  return value;
}

// Only one thread runs at a time, so an access is atomic if the race detector does not see it.
template <class T, class Update>
__attribute__((no_sanitize("address", "undefined"))) T atomically(T *place, Update update) {
  const T old = *place;
  *place = update(old);
  return old;
}

struct Program {
  int (*main)();
  bool isHostPass;        // compiled without __CUDA_ARCH__, so that its launches are skipped
  bool hostHasDeviceArms; // it tests __CUDA_ARCH__, so that host calls may reach device code
};
extern const Program programs[]; // ends with a null `main`
} // namespace cpu

void __syncthreads();
int __syncthreads_count(int predicate);
int __syncthreads_and(int predicate);
int __syncthreads_or(int predicate);
void __syncwarp(unsigned mask = ~0u);
unsigned __ballot_sync(unsigned mask, int predicate);
inline int __any_sync(unsigned mask, int predicate) { return __ballot_sync(mask, predicate) != 0; }
inline int __all_sync(unsigned mask, int predicate) { return __ballot_sync(mask, !predicate) == 0; }
inline void __threadfence() {}
inline void __threadfence_block() {}
[[noreturn]] void __trap();

template <class T> auto __shfl_sync(unsigned mask, T value, int source, int width = warpSize) {
  return cpu::shuffled(mask, +value, cpu::lane() / width * width + (source & (width - 1)), width);
}
template <class T> auto __shfl_xor_sync(unsigned mask, T value, int bits, int width = warpSize) {
  return cpu::shuffled(mask, +value, cpu::lane() ^ bits, width);
}
template <class T> auto __shfl_up_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  return cpu::shuffled(mask, +value, cpu::lane() - by, width);
}
template <class T>
auto __shfl_down_sync(unsigned mask, T value, unsigned by, int width = warpSize) {
  return cpu::shuffled(mask, +value, cpu::lane() + by, width);
}

#define CPU_ATOMIC(name, result)                                                                   \
  template <class T> T name(T *place, std::common_type_t<T> value) {                               \
    return cpu::atomically(place, [=](T old) -> T { return result; });                             \
  }
CPU_ATOMIC(atomicAdd, old + value)
CPU_ATOMIC(atomicSub, old - value)
CPU_ATOMIC(atomicAnd, (old & value))
CPU_ATOMIC(atomicOr, old | value)
CPU_ATOMIC(atomicXor, old ^ value)
CPU_ATOMIC(atomicMin, min(old, value))
CPU_ATOMIC(atomicMax, max(old, value))
CPU_ATOMIC(atomicExch, value)
template <class T> T atomicCAS(T *place, std::common_type_t<T> from, std::common_type_t<T> to) {
  return cpu::atomically(place, [=](T old) { return old == from ? to : old; });
}

template <class T> T __ldg(const T *place) { return *place; }
inline int __clz(int bits) { return bits ? __builtin_clz(bits) : 32; }
inline int __ffs(int bits) { return __builtin_ffs(bits); }
inline int __popc(unsigned bits) { return __builtin_popcount(bits); }
inline unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
inline unsigned __umulhi(unsigned a, unsigned b) { return uint64_t(a) * b >> 32; }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return (uint64_t(high) << 32 | low) << (by & 31) >> 32;
}
inline int __float_as_int(float value) { return __builtin_bit_cast(int, value); }
inline unsigned __float_as_uint(float value) { return __builtin_bit_cast(unsigned, value); }
inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline float rsqrtf(float value) { return 1 / sqrtf(value); }

cudaError_t cudaMalloc(void **buffer, size_t bytes);
template <class T> cudaError_t cudaMalloc(T **buffer, size_t bytes) {
  return cudaMalloc((void **)buffer, bytes);
}
cudaError_t cudaFree(void *buffer);
cudaError_t cudaMemset(void *buffer, int value, size_t bytes);
cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, cudaMemcpyKind);
template <class T>
cudaError_t cudaMemcpyToSymbol(const T &to, const void *from, size_t bytes, size_t offset = 0) {
  return cudaMemcpy((char *)&to + offset, from, bytes, cudaMemcpyHostToDevice);
}
template <class T>
cudaError_t cudaMemcpyFromSymbol(void *to, const T &from, size_t bytes, size_t offset = 0) {
  return cudaMemcpy(to, (const char *)&from + offset, bytes, cudaMemcpyDeviceToHost);
}
template <class T> cudaError_t cudaGetSymbolAddress(void **address, const T &symbol) {
  *address = (void *)&symbol;
  return cudaSuccess;
}
inline cudaError_t cudaGetLastError() { return cudaSuccess; }
inline cudaError_t cudaDeviceSynchronize() { return cudaSuccess; }
inline const char *cudaGetErrorString(cudaError_t) { return "no error"; }
