// hazard: A helper keeps a const reference to a streamed element.
// expect: same-results
#include "case.h"

struct View { const unsigned &value; };
__device__ View viewOf(const unsigned &x) { return {x}; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    for (int p = 0; p < n; p++) { View v = viewOf(in[p]); h = h * 3 + (&v.value)[gid]; }
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
