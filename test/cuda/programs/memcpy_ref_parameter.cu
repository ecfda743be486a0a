// hazard: A helper copies as many bytes as its reference to an array has.
// expect: same-results
#include "case.h"

__device__ unsigned rows[4][4] = {{1,2,3,4},{5,6,7,8},{9,10,11,12},{13,14,15,16}};
__device__ void load(unsigned *to, const unsigned (&from)[4]) { memcpy(to, from, sizeof(from)); }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4] = {};
    load(a, rows[gid % 4]);
    h = a[in[gid] % 4];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
