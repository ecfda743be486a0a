// hazard: A helper that reads a table keeps a count, which two kernels share.
// expect: same-results
#include "case.h"

__constant__ unsigned table[256] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
__device__ unsigned look(unsigned k) { static unsigned calls[128]; return table[k % 256] + calls[blockIdx.x * 64 + threadIdx.x]++; }
__global__ void warm(unsigned *out) { out[1024 + threadIdx.x] = look(3); }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    for (int t = 0; t < n; t++) h = h * 3 + look(h + gid);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    warm<<<1, 64>>>(out);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
