// The k nearest points, kept sorted, with k known only at run time.
#include "host.h"

#define MAX_K 16

__global__ void nearest(const float4 *queries, const float4 *points, int count,
                        int k, float *distances, int *indices)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    float4 q = queries[gid];
    float best[MAX_K];
    int who[MAX_K];
    for (int i = 0; i < k; i++) {
        best[i] = INFINITY;
        who[i] = -1;
    }
    for (int p = 0; p < count; p++) {
        float4 v = points[p];
        float d = fabsf(v.x - q.x) + fabsf(v.y - q.y) + fabsf(v.z - q.z) + fabsf(v.w - q.w);
        if (d < best[k - 1]) {
            int j = k - 1;
            while (j > 0 && best[j - 1] > d) {
                best[j] = best[j - 1];
                who[j] = who[j - 1];
                j--;
            }
            best[j] = d;
            who[j] = p;
        }
    }
    for (int i = 0; i < k; i++) {
        distances[i * n + gid] = best[i];
        indices[i * n + gid] = who[i];
    }
}

int main()
{
    const int n = 135168, block = 128;
    const int count = 1024, k = 12;
    float4 *queries = randomVectors(n), *points = randomVectors(count);
    float *distances = zeros<float>(MAX_K * n);
    int *indices = zeros<int>(MAX_K * n);
    nearest<<<n / block, block>>>(queries, points, count, k, distances, indices);
    printChecksum(distances, k * n);
    printChecksum(indices, k * n);
}
