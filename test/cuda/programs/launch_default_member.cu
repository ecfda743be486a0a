// hazard: A default member initialiser takes the kernel's address, for a larger launch.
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

struct Job { void (*kernel)(unsigned *, const unsigned *, int) = run; };
int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    Job job; auto k = job.kernel;
    k<<<2, 256>>>(out, in, 300);
    show(out, 2048);
}
