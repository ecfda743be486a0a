// hazard: A member initialiser is the only code that names a large shared array.
// expect: same-results
#include "case.h"

__shared__ unsigned pool[12000];
struct Tile { unsigned *data; __device__ Tile() : data(pool) {} };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Tile tile;
    tile.data[threadIdx.x * 180] = in[gid];
    __syncthreads();
    unsigned bins[32] = {};
    for (int t = 0; t < n; t++)
        bins[in[gid + 64 * t] % 32] += t;
    for (int i = 0; i < 32; i++)
        h = h * 31 + bins[i];
    h += tile.data[(63 - threadIdx.x) * 180];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
