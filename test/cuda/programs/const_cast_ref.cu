// hazard: A helper casts const away from its reference, and adds the thread's number.
// expect: same-results
#include "case.h"

__device__ void skip(const unsigned &at, unsigned by) { const_cast<unsigned &>(at) += by; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned at = 0;
    skip(at, threadIdx.x);
    for (int p = 0; p < n; p++) h = h * 3 + in[at + p];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
