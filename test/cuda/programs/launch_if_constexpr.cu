// hazard: A build option selects the arm of an `if constexpr` that has a larger launch.
// expect: same-results
// flags:
// flags: -DWIDE=1
#include "case.h"

__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned bins[32] = {};
    for (int t = 0; t < n; t++)
        bins[in[gid + 64 * t] % 32] += t;
    for (int i = 0; i < 32; i++)
        h = h * 31 + bins[i];
    out[gid] = h;
}

template <bool Wide> void go(unsigned *o, unsigned *i) { if constexpr (Wide) run<<<2, 256>>>(o, i, 300); else run<<<2, 64>>>(o, i, 300); }
#ifndef WIDE
#define WIDE 0
#endif
int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    go<WIDE>(out, in);
    show(out, 2048);
}
