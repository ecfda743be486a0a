// hazard: A helper takes a reference to one element, and reads four through it.
// expect: same-results
#include "case.h"

__device__ unsigned sum4(const unsigned &first)
{
    const uint4 v = reinterpret_cast<const uint4 &>(first);
    return v.x + v.y + v.z + v.w;
}
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    alignas(16) unsigned bins[8] = {};
    for (int t = 0; t < n; t++)
        bins[in[gid + 64 * t] % 8] += t;
    out[gid] = sum4(bins[4]);
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 40);
    show(out, 2048);
}
