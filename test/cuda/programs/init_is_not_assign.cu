// hazard: An element is built by a converting constructor, and its class assigns differently.
// expect: same-results
#include "case.h"

struct Acc { unsigned sum; Acc() = default; __device__ Acc(unsigned v) : sum(v) {} __device__ void operator=(unsigned v) { sum = v * 2; } };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Acc a[24] = {gid, 5u};
    for (int t = 0; t < n; t++) a[in[gid + t] % 24].sum += t;
    for (int i = 0; i < 24; i++) h = h * 31 + a[i].sum;
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
