// hazard: The kernel is a default argument.
// expect: same-results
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

void go(unsigned *o, unsigned *i, void (*k)(unsigned *, const unsigned *, int) = run) { k<<<2, 256>>>(o, i, 300); }
int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    go(out, in);
    show(out, 2048);
}
