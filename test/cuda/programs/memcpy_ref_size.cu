// hazard: The size of a copy is that of a reference to an array.
// expect: same-results
#include "case.h"

__device__ unsigned rows[4][4] = {{1,2,3,4},{5,6,7,8},{9,10,11,12},{13,14,15,16}};
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    const unsigned (&row)[4] = rows[gid % 4];
    unsigned a[4] = {};
    memcpy(a, row, sizeof(row));
    h = a[in[gid] % 4];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
