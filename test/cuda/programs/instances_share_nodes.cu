// hazard: Two instances of a helper have the same `break`, `continue` and global in their trees.
// expect: rewrite
#include "case.h"

__device__ unsigned stride = 3;

template <int N>
__device__ unsigned walk(const unsigned *in)
{
    unsigned seen[N] = {};
    for (int i = 0; i < N; i++) {
        if (in[i] % 5 == 0) {
            continue;
        }
        seen[i] = in[i * stride];
        if (in[i] % 7 == 0)
            break;
    }
    return seen[in[9] % N];
}

template <class T>
__global__ void run(unsigned *out, const unsigned *in)
{
    const unsigned gid = blockIdx.x * blockDim.x + threadIdx.x;
    out[gid] = (T)walk<4>(in + gid) + walk<6>(in + 2 * gid);
}

int main()
{
    unsigned *out = randomWords(128), *in = randomWords(1024);
    run<unsigned><<<2, 64>>>(out, in);
    show(out, 128);
    run<unsigned char><<<2, 64>>>(out, in);
    show(out, 128);
}
