// hazard: A helper takes a table's length from its type, and a macro reads the table.
// expect: same-results
#include "case.h"
#include <type_traits>

__constant__ unsigned table[32] = {3, 1, 4, 1, 5, 9, 2, 6}, key[2];
#define AT(i) table[(i) % 32]
static __device__ unsigned look(unsigned i) { return AT(i) + std::extent<decltype(table)>::value; }
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = gid;
    for (int t = 0; t < n; t++)
        h = h * 3 + look(h);
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
