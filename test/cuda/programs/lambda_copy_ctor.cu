// hazard: A lambda's copy of an object is made by a copy constructor that changes it.
// expect: same-results
#include "case.h"

__device__ unsigned copies[128];
struct Tok { unsigned id; __device__ Tok(unsigned i) : id(i) {} __device__ Tok(const Tok &o) : id(o.id + 1) {} };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    Tok t(gid);
    auto f = [&a, t](unsigned k) { return a[k % 4] + t.id; };
    h = f(in[gid]);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
