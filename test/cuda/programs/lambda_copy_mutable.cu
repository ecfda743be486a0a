// hazard: A lambda has its own copy of an object whose const method changes a mutable member.
// expect: same-results
#include "case.h"

struct Rng { mutable unsigned s; __device__ unsigned next() const { return s = s * 1664525u + 1; } };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    Rng r = {gid};
    auto f = [&a, r](unsigned k) { return a[k % 4] + r.next(); };
    h = f(in[gid]);
    h += r.next();
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
