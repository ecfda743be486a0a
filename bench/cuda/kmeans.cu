// Nearest centre with a run-time dimension; every thread reads the same centres.
#include "host.h"

#define MAX_DIM 32

__global__ void assign(const float *points, const float *centres,
                       int *label, int dim, int clusters)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    float x[MAX_DIM];
    for (int i = 0; i < dim; i++)
        x[i] = points[i * n + gid];
    float best = INFINITY;
    int who = 0;
    for (int c = 0; c < clusters; c++) {
        float sum = 0.0f;
        for (int i = 0; i < dim; i++)
            sum += fabsf(x[i] - centres[c * dim + i]);
        if (sum < best) {
            best = sum;
            who = c;
        }
    }
    label[gid] = who;
}

int main()
{
    const int n = 270336, block = 256;
    const int dim = 24, clusters = 128;
    float *points = randomFloats(dim * n), *centres = randomFloats(clusters * dim);
    int *label = zeros<int>(n);
    assign<<<n / block, block>>>(points, centres, label, dim, clusters);
    printChecksum(label, n);
}
