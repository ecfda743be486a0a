// hazard: The block is of a class that derives from dim3 and scales its first argument.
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

struct Shape : dim3 { Shape(int a, int b, int c) : dim3(a * 32, b, c) {} };
int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, Shape(4, 1, 1)>>>(out, in, 300);
    show(out, 2048);
}
