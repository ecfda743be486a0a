// One 12x12 Cholesky factorisation per thread: triangular loop nests.
#include "host.h"

#define M 12

__global__ void cholesky(const float *in, float *logdet)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    float a[M][M];
    for (int i = 0; i < M; i++)
        for (int j = 0; j <= i; j++)
            a[i][j] = in[(i * M + j) * n + gid] + (i == j ? M : 0);
    float sum = 0.0f;
    for (int j = 0; j < M; j++) {
        for (int k = 0; k < j; k++)
            a[j][j] -= a[j][k] * a[j][k];
        a[j][j] = sqrtf(a[j][j]);
        sum += logf(a[j][j]);
        for (int i = j + 1; i < M; i++) {
            for (int k = 0; k < j; k++)
                a[i][j] -= a[i][k] * a[j][k];
            a[i][j] /= a[j][j];
        }
    }
    logdet[gid] = sum;
}

int main()
{
    const int n = 270336, block = 128;
    float *in = randomFloats(M * M * n), *logdet = zeros<float>(n);
    cholesky<<<n / block, block>>>(in, logdet);
    printChecksum(logdet, n);
}
