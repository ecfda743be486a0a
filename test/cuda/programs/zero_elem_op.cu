// hazard: The elements' class has an assignment from a number, which `= {}` chooses.
// expect: same-results
#include "case.h"

struct Fix { unsigned raw; __device__ Fix &operator=(unsigned v) { raw = v + 4; return *this; } };
template <class T>
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    T a[24] = {};
    for (int t = 0; t < n; t++) a[in[gid + t] % 24].raw += t;
    for (int i = 0; i < 24; i++) h = h * 31 + a[i].raw;
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<Fix><<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
