// hazard: The table goes to a template's functor, and another instance's functor writes it.
// expect: same-results
// flags:
// flags: -DOP=Bump
#include "case.h"

struct Peek { __device__ unsigned operator()(unsigned *t, unsigned h) const { return t[h / 2 % 32]; } };
struct Bump { __device__ unsigned operator()(unsigned *t, unsigned h) const { return t[h / 2 % 32]++; } };
#ifndef OP
#define OP Peek
#endif
template <class Op> __global__ void run(unsigned *out, const unsigned *in, int n, Op op)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned table[32] = {3, 1, 4, 1, 5, 9, 2, 6}, h = gid;
    for (int t = 0; t < n; t++) {
        h = h * 3 + table[h % 32];
        h += op(table, h);
    }
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300, OP());
    show(out, 2048);
}
