// A 32-bin histogram per thread.
#include "host.h"

#define BINS 32

__global__ void mode(const unsigned *samples, int *out, int count)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    int bins[BINS] = {0};
    for (int t = 0; t < count; t++) {
        unsigned v = samples[t * n + gid];
        for (int b = 0; b < 4; b++)
            bins[(v >> (8 * b)) % BINS]++;
    }
    int top = 0, most = 0;
    for (int i = 0; i < BINS; i++)
        if (bins[i] > most) {
            most = bins[i];
            top = i;
        }
    out[gid] = top;
}

int main()
{
    const int n = 270336, block = 128;
    const int count = 64;
    unsigned *samples = randomBits<unsigned>(count * n);
    int *out = zeros<int>(n);
    mode<<<n / block, block>>>(samples, out, count);
    printChecksum(out, n);
}
