// hazard: The helper has a local with the name of its template's argument.
// expect: same-results
#include "case.h"

#ifndef WIDTH
#define WIDTH 4
#endif
constexpr int width = WIDTH;
template <int N> __device__ unsigned fold(const unsigned *a, unsigned k) { const int width = 3; unsigned s = a[k % 4]; for (int i = 0; i < 4; i++) s = s * width + a[i] * N; return s; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    h = fold<width>(a, in[gid]);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
