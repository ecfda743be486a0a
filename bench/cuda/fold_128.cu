// 128 float4 values per thread: twice what the register file holds.
#include "host.h"

#define N 128

__device__ inline float4 operator+(float4 a, float4 b) { return make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w); }
__device__ inline float4 operator*(float s, float4 a) { return make_float4(s * a.x, s * a.y, s * a.z, s * a.w); }
__device__ inline float4 fmaxf(float4 a, float4 b)
{
    return make_float4(fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z), fmaxf(a.w, b.w));
}

__global__ void fold(const float4 *in, float4 *out, int passes)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    float4 d[N];
    for (int i = 0; i < N; i++)
        d[i] = in[i * n + gid];
    float4 best = make_float4(0, 0, 0, 0);
    for (int p = 0; p < passes; p++) {
        for (int i = 0; i < N; i++) {
            d[i] = 0.5f * (d[i] + d[(i + 1) % N]);
            best = fmaxf(best, d[i]);
        }
    }
    out[gid] = best;
}

int main()
{
    const int n = 67584, block = 32;
    float4 *in = randomVectors(N * n), *out = zeros<float4>(n);
    fold<<<n / block, block>>>(in, out, 32);
    printChecksum(out, n);
}
