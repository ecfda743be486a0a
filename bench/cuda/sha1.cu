// SHA-1 with its 80-word message schedule in a local array.
#include "host.h"

__device__ inline unsigned rotl(unsigned v, int by) { return v << by | v >> (32 - by); }

__global__ void sha1(const unsigned *message, unsigned *digest, int blocks)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    unsigned h[5] = {0x67452301u, 0xEFCDAB89u, 0x98BADCFEu, 0x10325476u, 0xC3D2E1F0u};
    for (int blk = 0; blk < blocks; blk++) {
        unsigned w[80];
        for (int i = 0; i < 16; i++)
            w[i] = message[(blk * 16 + i) * n + gid];
        for (int i = 16; i < 80; i++)
            w[i] = rotl(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
        unsigned a = h[0], b = h[1], c = h[2], d = h[3], e = h[4];
        for (int i = 0; i < 80; i++) {
            unsigned f, k;
            if (i < 20) {
                f = (b & c) | (~b & d);
                k = 0x5A827999u;
            } else if (i < 40) {
                f = b ^ c ^ d;
                k = 0x6ED9EBA1u;
            } else if (i < 60) {
                f = (b & c) | (b & d) | (c & d);
                k = 0x8F1BBCDCu;
            } else {
                f = b ^ c ^ d;
                k = 0xCA62C1D6u;
            }
            unsigned next = rotl(a, 5) + f + e + k + w[i];
            e = d; d = c; c = rotl(b, 30); b = a; a = next;
        }
        h[0] += a; h[1] += b; h[2] += c; h[3] += d; h[4] += e;
    }
    for (int i = 0; i < 5; i++)
        digest[i * n + gid] = h[i];
}

int main()
{
    const int n = 270336, block = 128;
    const int blocks = 8;
    unsigned *message = randomBits<unsigned>(blocks * 16 * n), *digest = zeros<unsigned>(5 * n);
    sha1<<<n / block, block>>>(message, digest, blocks);
    printChecksum(digest, 5 * n);
}
