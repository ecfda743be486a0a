// hazard: A helper that takes the array keeps a count, and another call passes global memory.
// expect: same-results
#include "case.h"

__device__ void bump(unsigned *bins, unsigned k) { static unsigned calls[128]; bins[k % 32] += calls[blockIdx.x * 64 + threadIdx.x]++; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned bins[32] = {};
    bump(out + 1024 + gid * 4, 0);
    for (int t = 0; t < n; t++) bump(bins, in[gid + t]);
    for (int i = 0; i < 32; i++) h = h * 31 + bins[i];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
