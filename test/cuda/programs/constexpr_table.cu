// hazard: A constexpr function has a table, and nvcc rejects a __constant__ one there (--gpu).
// expect: same-results
#include "case.h"

constexpr __device__ unsigned look(unsigned k) { const unsigned t[40] = {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,41}; return t[k % 40]; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    for (int t = 0; t < n; t++) h = h * 3 + look(t);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
