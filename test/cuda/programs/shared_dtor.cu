// hazard: A destructor has a large shared array.
// expect: same-results
#include "case.h"

struct Flush { unsigned *to; unsigned value; __device__ ~Flush(); };
__device__ Flush::~Flush() { __shared__ unsigned pool[12000]; pool[threadIdx.x * 180] = value; __syncthreads(); *to = pool[(63 - threadIdx.x) * 180]; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Flush flush{out + 1024 + gid, in[gid]};
    unsigned bins[32] = {};
    for (int t = 0; t < n; t++)
        bins[in[gid + 64 * t] % 32] += t;
    for (int i = 0; i < 32; i++)
        h = h * 31 + bins[i];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
