// 5x5 median by insertion sort.
#include "host.h"

__global__ void median5(const float *in, float *out, int pitch)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float window[25];
    int n = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++)
            window[n++] = in[(y + dy) * pitch + x + dx];
    for (int i = 1; i < 25; i++) {
        float v = window[i];
        int j = i - 1;
        while (j >= 0 && window[j] > v) {
            window[j + 1] = window[j];
            j--;
        }
        window[j + 1] = v;
    }
    out[y * gridDim.x * blockDim.x + x] = window[12];
}

int main()
{
    const int width = 2048, height = 1024, pitch = width + 4;
    float *in = randomFloats(pitch * (height + 4)), *out = zeros<float>(width * height);
    dim3 block(32, 4);
    dim3 grid(width / block.x, height / block.y);
    median5<<<grid, block>>>(in, out, pitch);
    printChecksum(out, width * height);
}
