// hazard: A function gives the block size, and an #ifdef in its body chooses it.
// expect: same-results
// flags:
// flags: -DLARGE
#include "case.h"

constexpr int threads()
{
#ifdef LARGE
    return 256;
#else
    return 64;
#endif
}
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned bins[32] = {}, h = 0;
    for (int t = 0; t < n; t++)
        bins[in[gid + 64 * t] % 32] += t;
    for (int i = 0; i < 32; i++)
        h = h * 31 + bins[i];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, threads()>>>(out, in, 40);
    show(out, 2048);
}
