// hazard: An array's omitted elements get the thread's number from a default member initialiser.
// expect: same-results
#include "case.h"

struct Lane { unsigned start = threadIdx.x; };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Lane lanes[2] = {};
    const unsigned start = lanes[1].start;
    for (int p = 0; p < n; p++) h = h * 3 + in[start + p];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
