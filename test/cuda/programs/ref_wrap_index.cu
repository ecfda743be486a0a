// hazard: A view keeps a const reference to the loop's counter.
// expect: same-results
#include "case.h"

struct View { const int &value; };
__device__ View viewOf(const int &x) { return {x}; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    int k = 0;
    View v = viewOf(k);
    for (k = 0; k < 4; k++) h = h * 31 + a[k] * v.value;
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
