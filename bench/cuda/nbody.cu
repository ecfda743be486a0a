// All-pairs forces: every thread streams the same bodies.
#include "host.h"

__global__ void forces(const float4 *body, float4 *force, int count)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x;
    float4 me = body[gid], sum = make_float4(0, 0, 0, 0);
    for (int p = 0; p < count; p++) {
        float4 other = body[p];
        float3 d = make_float3(other.x - me.x, other.y - me.y, other.z - me.z);
        float r = rsqrtf(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
        float s = other.w * r * r * r;
        sum.x += d.x * s;
        sum.y += d.y * s;
        sum.z += d.z * s;
    }
    force[gid] = sum;
}

int main()
{
    const int n = 33792, block = 256;
    float4 *body = randomVectors(n), *force = zeros<float4>(n);
    forces<<<n / block, block>>>(body, force, 8192);
    printChecksum(force, n);
}
