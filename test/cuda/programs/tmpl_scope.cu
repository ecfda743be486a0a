// hazard: A template's parameter has the name of a member of another class.
// expect: same-results
#include "case.h"

struct Shape { static constexpr int M = 3, N = 5; };
template <int N> __device__ unsigned fold(const unsigned (&a)[4], unsigned k) { unsigned s = a[k % 4]; for (int i = 0; i < 4; i++) s = s * Shape::N + a[i] * N; return s; }
template <int M>
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    unsigned a[4];
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    h = fold<M>(a, in[gid]);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<4><<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
