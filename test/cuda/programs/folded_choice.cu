// hazard: A conditional makes a copy, which a const reference holds while the element changes.
// expect: same-results
#include "case.h"

__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    unsigned last = in[gid + 9];
    for (int i = 0; i < 4; i++) {
        const unsigned &before = i == 0 ? 0u : last;
        last = a[i];
        h = h * 31 + before + a[(last >> 3) % 4];
    }
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
