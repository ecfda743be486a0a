// hazard: A cast to a reference makes one element stand for four.
// expect: same-results
#include "case.h"

__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    alignas(16) unsigned a[4];
    reinterpret_cast<uint4 &>(a[0]) = reinterpret_cast<const uint4 *>(in)[gid];
    out[gid] = a[in[gid] % 4];
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 40);
    show(out, 2048);
}
