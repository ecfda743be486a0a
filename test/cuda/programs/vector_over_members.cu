// hazard: A vector store to a struct's first member also sets the second.
// expect: same-results
#include "case.h"

struct alignas(8) State { unsigned x, y, bins[8]; };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    State s = {};
    *reinterpret_cast<uint2 *>(&s.x) = reinterpret_cast<const uint2 *>(in)[gid];
    for (int t = 0; t < n; t++)
        s.bins[in[gid + 64 * t] % 8] += s.x + s.y;
    out[gid] = s.bins[gid % 8];
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 40);
    show(out, 2048);
}
