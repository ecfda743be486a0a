// 64 coefficients per block, in constant memory.
// symbol: coefficients=0
#include "host.h"

__constant__ unsigned coefficients[240 * 64];

__global__ void poly(const unsigned *in, unsigned *out, int rounds)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned *coeff = coefficients + blockIdx.x * 64;
    unsigned x = in[gid], sum = 0;
    for (int rep = 0; rep < rounds; rep++) {
        unsigned y = 0;
        for (int i = 0; i < 64; i++)
            y = y * x + coeff[i];
        sum ^= y;
        x += y;
    }
    out[gid] = sum;
}

int main()
{
    const int n = 61440, block = 256;
    unsigned *in = randomBits<unsigned>(n), *out = zeros<unsigned>(n);
    check(cudaMemcpyToSymbol(coefficients, randomBits<unsigned>(240 * 64), sizeof coefficients, 0,
                             cudaMemcpyDeviceToDevice));
    poly<<<n / block, block>>>(in, out, 256);
    printChecksum(out, n);
}
