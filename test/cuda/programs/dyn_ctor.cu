// hazard: Only a default member initialiser names the dynamic shared memory, and the launch is through a pointer.
// expect: same-results
#include "case.h"

extern __shared__ unsigned pool[];
struct Tile { unsigned *data = pool; };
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
    auto kernel = run;
    kernel<<<2, 64, 47 * 1024>>>(out, in, 300);
    show(out, 2048);
}
