// hazard: A helper that reads a table has a large shared array, and a template calls it too.
// expect: same-results
#include "case.h"

__constant__ unsigned table[256] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
__device__ unsigned look(unsigned k) { __shared__ unsigned recent[7000]; recent[threadIdx.x * 100] = k; return table[k % 256] + recent[threadIdx.x * 100]; }
template <class T> __device__ T once(T k) { return look(k); }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    h = once(gid);
    for (int t = 0; t < n; t++) h = h * 3 + look(h + gid);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
