// Buffers for the workloads' `main`, and a checksum of what a kernel wrote.
#pragma once
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>

inline void check(cudaError_t status) {
  if (status != cudaSuccess)
    fprintf(stderr, "%s\n", cudaGetErrorString(status)), exit(1);
}

// `value` makes each element from 64 random bits.
template <class T, class Value> T *deviceBuffer(size_t count, Value value) {
  T *host = new T[count], *device;
  uint64_t state = count;
  for (size_t i = 0; i < count; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    host[i] = value(state ^ state >> 32);
  }
  check(cudaMalloc(&device, count * sizeof(T)));
  check(cudaMemcpy(device, host, count * sizeof(T), cudaMemcpyHostToDevice));
  delete[] host;
  return device;
}

template <class T> T *zeros(size_t count) {
  return deviceBuffer<T>(count, [](uint64_t) { return T{}; });
}

template <class T> T *randomBits(size_t count, uint64_t mask = ~0ull) {
  return deviceBuffer<T>(count, [=](uint64_t bits) { return T(bits & mask); });
}

// In [-1, 1).
inline float *randomFloats(size_t count) {
  return deviceBuffer<float>(count, [](uint64_t bits) { return (bits >> 40) / 8388608.0f - 1; });
}

inline float4 *randomVectors(size_t count) { return (float4 *)randomFloats(4 * count); }

template <class T> void printChecksum(const T *device, size_t count) {
  unsigned char *bytes = new unsigned char[count * sizeof(T)];
  check(cudaGetLastError());
  check(cudaMemcpy(bytes, device, count * sizeof(T), cudaMemcpyDeviceToHost));
  unsigned sum = 0;
  for (size_t i = 0; i < count * sizeof(T); i++)
    sum = sum * 31 + bytes[i];
  printf("%u\n", sum);
  delete[] bytes;
}
