// hazard: The streamed class has an assignment that copies only one member.
// expect: same-results
#include "case.h"

struct V { unsigned x, y; V() = default; V(const V &) = default; __device__ V &operator=(const V &o) { x = o.x; return *this; } };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    const V *v = (const V *)in;
    for (int p = 0; p < n; p++) { V b = v[p]; h = h * 3 + b.x * gid + b.y; }
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
