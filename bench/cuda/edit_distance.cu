// Edit distance with a row whose length is known only at run time.
#include "host.h"

#define MAX_QUERY 64

__global__ void edit_distance(const uint8_t *texts, const uint8_t *query,
                              int *out, int text_length, int query_length)
{
    size_t gid = blockIdx.x * blockDim.x + threadIdx.x, n = gridDim.x * blockDim.x;
    int row[MAX_QUERY + 1];
    for (int j = 0; j <= query_length; j++)
        row[j] = j;
    for (int t = 0; t < text_length; t++) {
        uint8_t letter = texts[t * n + gid];
        int diagonal = row[0];
        row[0] = t + 1;
        for (int j = 1; j <= query_length; j++) {
            int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, diagonal + (letter != query[j - 1]));
            diagonal = above;
        }
    }
    out[gid] = row[query_length];
}

int main()
{
    const int n = 270336, block = 128;
    const int text_length = 128, query_length = 50;
    uint8_t *texts = randomBits<uint8_t>(text_length * n, 3), *query = randomBits<uint8_t>(MAX_QUERY, 3);
    int *out = zeros<int>(n);
    edit_distance<<<n / block, block>>>(texts, query, out, text_length, query_length);
    printChecksum(out, n);
}
