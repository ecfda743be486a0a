// hazard: A const method gives a mutable member a value of the thread's own.
// expect: same-results
#include "case.h"

struct Cursor { mutable unsigned at; __device__ void skip(unsigned by) const { at += by; } };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Cursor c = {0};
    c.skip(threadIdx.x);
    for (int p = 0; p < n; p++) h = h * 3 + in[c.at + p];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
