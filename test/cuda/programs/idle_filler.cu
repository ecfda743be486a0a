// hazard: Threads that return early never run the default member initialiser of an array's elements.
// expect: same-results
#include "case.h"

__device__ unsigned issued;
struct Ticket { unsigned number = atomicAdd(&issued, 1); };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    if (gid >= 100) return;
    Ticket tickets[2] = {};
    for (int p = 0; p < n; p++) h = h * 3 + in[p] * gid;
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    unsigned c; cudaMemcpyFromSymbol(&c, issued, 4); printf("%u\n", c);
    show(out, 2048);
}
