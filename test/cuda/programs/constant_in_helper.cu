// hazard: A helper has a large __constant__ table of its own, and both do not fit in 64 KB (--gpu).
// expect: same-results
#include "case.h"

__device__ unsigned weight(int t)
{
    static __constant__ unsigned weights[14000] = {1, 2, 3};
    return weights[t];
}
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned table[4096] = {3, 1, 4, 1, 5, 9, 2, 6};
    unsigned h = threadIdx.x;
    for (int t = 0; t < n; t++)
        h = h * 3 + table[t % 4096] + weight(t);
    out[blockIdx.x * blockDim.x + threadIdx.x] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
