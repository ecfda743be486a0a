#define N 8

__kernel void determinant(__global const float *matrices, __global float *result)
{
    const int id = get_global_id(0), batch = get_global_size(0);
    float A[N][N];
    #pragma unroll
    for (int row = 0; row < N; row++)
        #pragma unroll
        for (int col = 0; col < N; col++)
            A[row][col] = matrices[(row * N + col) * batch + id];

    float det = 1.0f;
    #pragma unroll
    for (int k = 0; k < N; k++) {
        int pivot = k;
        #pragma unroll
        for (int row = k + 1; row < N; row++)
            if (fabs(A[row][k]) > fabs(A[pivot][k]))
                pivot = row;
        if (pivot != k) {
            #pragma unroll
            for (int col = k; col < N; col++) {
                float swap = A[k][col];
                A[k][col] = A[pivot][col];
                A[pivot][col] = swap;
            }
            det = -det;
        }
        det *= A[k][k];
        #pragma unroll
        for (int row = k + 1; row < N; row++) {
            float factor = A[row][k] / A[k][k];
            #pragma unroll
            for (int col = k + 1; col < N; col++)
                A[row][col] -= factor * A[k][col];
        }
    }
    result[id] = det;
}
