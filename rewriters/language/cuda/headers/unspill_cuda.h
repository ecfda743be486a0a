// What nvcc declares before it reads a file.
#include <__clang_cuda_runtime_wrapper.h>

#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#define __CUDACC_VER_BUILD__ 0
#undef __CUDACC__
#define __CUDACC__ 1

// nvcc takes no launch bounds beside this, so it counts as those that allow every block.
#undef __maxnreg__
#define __maxnreg__(count) __launch_bounds__(1024)

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};
template <class T> __device__ T __nv_atomic_load_n(T *, int, int = 0);
template <class T, class V> __device__ void __nv_atomic_store_n(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_exchange_n(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_fetch_add(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_fetch_sub(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_fetch_and(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_fetch_or(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_fetch_xor(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_fetch_min(T *, V, int, int = 0);
template <class T, class V> __device__ T __nv_atomic_fetch_max(T *, V, int, int = 0);
template <class T, class V>
__device__ bool __nv_atomic_compare_exchange_n(T *, T *, V, bool, int, int, int = 0);
__device__ void __nv_atomic_thread_fence(int, int = 0);

// nvcc gives these to host code too. As templates they yield to any other declaration.
#include <type_traits>
template <class A, class B> __host__ typename std::common_type<A, B>::type min(A, B);
template <class A, class B> __host__ typename std::common_type<A, B>::type max(A, B);
template <class T>
__host__ typename std::enable_if<std::is_floating_point<T>::value, bool>::type isfinite(T);
