// hazard: A helper that takes the array has a structured binding.
// expect: same-results
#include "case.h"

__device__ unsigned bump(uint2 *pairs, unsigned i)
{
    auto &[x, y] = pairs[i % 4];
    x += i;
    return y;
}
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    uint2 pairs[4] = {};
    unsigned h = gid;
    for (int t = 0; t < n; t++) {
        pairs[h % 4].y += t;
        h += bump(pairs, h);
    }
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 40);
    show(out, 2048);
}
