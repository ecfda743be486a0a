// hazard: A template's unsigned parameter is given an int.
// expect: same-results
#include "case.h"

template <unsigned Low> __device__ unsigned long long pick(const unsigned (&a)[4], unsigned k) { const unsigned long long mask = ~Low; return (a[k % 4] * 0x100000001ull) & mask; }
template <int M>
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    h = pick<M>(a, in[gid]) >> 20;
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<7><<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
