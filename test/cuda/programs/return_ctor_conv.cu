// hazard: A helper's return value is built by a converting constructor, and its class assigns differently.
// expect: same-results
#include "case.h"

struct Fix { unsigned raw; Fix() = default; __device__ Fix(unsigned v) : raw(v << 4) {} __device__ void operator=(unsigned v) { raw = v; } };
__device__ Fix get(const unsigned *a, unsigned k) { unsigned v = a[k % 4]; return v; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    h = get(a, in[gid]).raw;
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
