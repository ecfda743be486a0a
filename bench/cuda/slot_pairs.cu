// Two 64-element arrays under a data-dependent index.
#include "host.h"

__global__ void pairs(const unsigned *seed, int *out, int steps)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x;
    int count[64], last[64];
    for (int i = 0; i < 64; i++) {
        count[i] = 0;
        last[i] = 0;
    }
    unsigned state = seed[gid];
    int gaps = 0;
    for (int step = 0; step < steps; step++) {
        state = state * 1664525u + 1013904223u;
        unsigned slot = state >> 26;
        gaps += (step - last[slot]) * count[slot]++;
        last[slot] = step;
    }
    out[gid] = gaps;
}

int main()
{
    const int n = 270336, block = 64;
    unsigned *seed = randomBits<unsigned>(n);
    int *out = zeros<int>(n);
    pairs<<<n / block, block>>>(seed, out, 512);
    printChecksum(out, n);
}
