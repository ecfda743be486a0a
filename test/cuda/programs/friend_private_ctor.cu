// hazard: The inlined method calls a private constructor of a class that it is a friend of.
// expect: same-results
#include "case.h"

class Key { unsigned k; __device__ Key(unsigned x) : k(x) {} friend struct Set; public: Key() = default; __device__ unsigned get() const { return k; } };
struct Set { unsigned v[4]; __device__ unsigned at(unsigned i) const { Key key(v[i % 4]); return key.get(); } };
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Set s;
    for (int i = 0; i < 4; i++) s.v[i] = in[gid + i];
    h = s.at(in[gid]);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
