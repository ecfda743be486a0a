// hazard: A getter returns a copy, which a const reference holds while the element changes.
// expect: same-results
#include "case.h"

struct Window { unsigned v[4]; __device__ unsigned first() const { return v[0]; } };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Window w;
    for (int i = 0; i < 4; i++) w.v[i] = in[gid + i];
    const unsigned &oldest = w.first();
    for (int i = 0; i < 3; i++) w.v[i] = w.v[i + 1];
    w.v[3] = oldest;
    h = w.v[in[gid] % 4];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
