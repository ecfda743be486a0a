// hazard: A helper's namespace has a template with the name of a global one.
// expect: same-results
#include "case.h"

template <int N> struct Bits { unsigned v : N; };
namespace wide { template <int N> struct Bits { unsigned v : 2 * N; };
__device__ unsigned get(const unsigned *a, unsigned k) { Bits<4> b; b.v = a[k % 4]; return b.v; } }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    h = wide::get(a, in[gid + 2]);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
