// Times divergent reads of a table in each of CUDA's three homes for it.
//
//   nvcc -O3 -arch=native table_homes.cu -o table_homes && ./table_homes
//
// Prints the speed-up of read-only global memory and of a shared copy over __constant__ memory.
#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

constexpr int MostEntries = 8192, Threads = 1 << 22;
enum Home { Constant, Global, Shared };

__constant__ __align__(16) unsigned inConstant[MostEntries];
__device__ unsigned inGlobal[MostEntries];

template <Home home, int Entries, int Reads> __global__ void lookUp(unsigned *data) {
  __shared__ __align__(16) unsigned copy[home == Shared ? Entries : 4];
  if (home == Shared) {
    for (int k = threadIdx.x; k < Entries / 4; k += blockDim.x)
      ((uint4 *)copy)[k] = ((const uint4 *)inConstant)[k];
    __syncthreads();
  }
  const int id = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned x = data[id] + id * 2654435761u;
  for (int read = 0; read < Reads; ++read) {
    const unsigned at = (x >> 9) % Entries;
    x = x * 1664525u + (home == Constant ? inConstant[at] : home == Global ? inGlobal[at] : copy[at]);
  }
  data[id] = x;
}

/// The median of nine launches.
static float milliseconds(void (*kernel)(unsigned *), int block, unsigned *data) {
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  std::vector<float> times(9);
  for (float &time : times) {
    cudaEventRecord(start);
    kernel<<<Threads / block, block>>>(data);
    cudaEventRecord(stop);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&time, start, stop);
  }
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

template <int Entries, int Reads> static void printRow(unsigned *data) {
  for (const int block : {64, 256, 1024}) {
    const float base = milliseconds(lookUp<Constant, Entries, Reads>, block, data);
    std::printf("%7d %5d %5d %6.2f %6.2f\n", Entries, Reads, block,
                base / milliseconds(lookUp<Global, Entries, Reads>, block, data),
                base / milliseconds(lookUp<Shared, Entries, Reads>, block, data));
  }
}

template <int... Entries> static void printRows(unsigned *data) {
  ((printRow<Entries, 1>(data), printRow<Entries, 4>(data), printRow<Entries, 32>(data),
    printRow<Entries, 256>(data)),
   ...);
}

int main() {
  std::vector<unsigned> values(MostEntries);
  std::iota(values.begin(), values.end(), 12345u);
  cudaMemcpyToSymbol(inConstant, values.data(), sizeof inConstant);
  cudaMemcpyToSymbol(inGlobal, values.data(), sizeof inGlobal);
  unsigned *data = nullptr;
  cudaMalloc(&data, Threads * sizeof *data);
  cudaMemset(data, 0, Threads * sizeof *data);
  std::puts("entries reads block global shared");
  printRows<16, 64, 256, 1024, MostEntries>(data);
  return cudaDeviceSynchronize() != cudaSuccess;
}
