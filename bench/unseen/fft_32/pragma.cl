#define LOG_N 5
#define N (1 << LOG_N)

int reverse_bits(int value)
{
    int result = 0;
    #pragma unroll
    for (int bit = 0; bit < LOG_N; bit++)
        result |= ((value >> bit) & 1) << (LOG_N - 1 - bit);
    return result;
}

void fft(float2 *x)
{
    #pragma unroll
    for (int span = 1; span < N; span *= 2) {
        #pragma unroll
        for (int k = 0; k < span; k++) {
            float angle = -M_PI_F * k / span;
            float2 w = (float2)(native_cos(angle), native_sin(angle));
            #pragma unroll
            for (int i = k; i < N; i += 2 * span) {
                float2 odd = x[i + span];
                float2 t = (float2)(w.x * odd.x - w.y * odd.y, w.x * odd.y + w.y * odd.x);
                x[i + span] = x[i] - t;
                x[i] += t;
            }
        }
    }
}

__kernel void spectrum(__global const float *samples, __global float *power)
{
    const int frame = get_global_id(0), frames = get_global_size(0);
    float2 x[N];
    #pragma unroll
    for (int i = 0; i < N; i++)
        x[reverse_bits(i)] = (float2)(samples[i * frames + frame], 0.0f);
    fft(x);
    #pragma unroll
    for (int i = 0; i < N / 2; i++)
        power[i * frames + frame] = dot(x[i], x[i]);
}
