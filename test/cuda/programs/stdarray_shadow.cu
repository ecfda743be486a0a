// hazard: An inner scope has another variable with the name of the array's size.
// expect: same-results
#include "case.h"

// flags: --expt-relaxed-constexpr
#include <array>
constexpr int N = 4;
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    std::array<unsigned, N> a;
    for (int i = 0; i < 4; i++) a[i] = in[gid + i];
    {
        const int N = 2;
        for (size_t i = 0; i < a.size(); i++) h = h * N + a[i];
    }
    h += a[in[gid] % 4];
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
