// hazard: An operator returns its own assignment, and one caller goes on to change the result.
#include "case.h"
struct Pair {
    unsigned x, y;
    __device__ Pair &operator+=(const Pair &other) { return *this = {x + other.x, y ^ other.y}; }
};
__global__ void run(unsigned *out, const unsigned *in, int n)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned h = 0;
    Pair sums[4] = {}, chained[4] = {};
    for (int t = 0; t < n; t++) {
        sums[in[gid + t] % 4] += Pair{in[t], gid};
        (chained[in[gid + t] % 4] += Pair{1, in[t]}).x *= 3;
    }
    for (int i = 0; i < 4; i++) h = h * 31 + sums[i].x + sums[i].y + chained[i].x + chained[i].y;
    out[gid] = h;
}

int main()
{
    unsigned *out = randomWords(2048), *in = randomWords(65536);
    run<<<2, 64>>>(out, in, 300);
    show(out, 2048);
}
