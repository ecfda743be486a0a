// RC4 with its 256-byte state in a local array.
#include "host.h"

__global__ void rc4(const unsigned *keys, unsigned *out, int length)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned key = keys[gid];
    uint8_t s[256];
    for (int i = 0; i < 256; i++)
        s[i] = i;
    uint8_t j = 0;
    for (int i = 0; i < 256; i++) {
        uint8_t held = s[i];
        j += held + (key >> (8 * (i & 3)));
        s[i] = s[j];
        s[j] = held;
    }
    uint8_t x = 0, y = 0;
    unsigned sum = 0;
    for (int t = 0; t < length; t++) {
        uint8_t held = s[++x];
        y += held;
        s[x] = s[y];
        s[y] = held;
        sum = sum * 31 + s[(uint8_t)(s[x] + held)];
    }
    out[gid] = sum;
}

int main()
{
    const int n = 270336, block = 64;
    unsigned *keys = randomBits<unsigned>(n), *out = zeros<unsigned>(n);
    rc4<<<n / block, block>>>(keys, out, 256);
    printChecksum(out, n);
}
