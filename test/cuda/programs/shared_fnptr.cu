// hazard: A function that is called through a pointer has a large shared array.
// expect: same-results
#include "case.h"

__device__ unsigned flip(unsigned v) { __shared__ unsigned pool[12000]; pool[threadIdx.x * 180] = v; __syncthreads(); return pool[(63 - threadIdx.x) * 180]; }
template <class F> __device__ unsigned apply(F f, unsigned v) { return f(v); }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned bins[32] = {};
    for (int t = 0; t < n; t++)
        bins[in[gid + 64 * t] % 32] += t;
    for (int i = 0; i < 32; i++)
        h = h * 31 + bins[i];
    h = apply(flip, h);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
