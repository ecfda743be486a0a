// hazard: One launch is in a method of a local class.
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

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    struct Job { static void go(unsigned *o, unsigned *i) { run<<<2, 256>>>(o, i, 300); } };
    run<<<2, 64>>>(out, in, 300);
    Job::go(out, in);
    show(out, 2048);
}
