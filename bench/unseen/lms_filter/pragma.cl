#define MAX_TAPS 32

__kernel void lms(__global const float *input, __global const float *desired,
                  __global float *error_power, int samples, int taps, float mu)
{
    const int channel = get_global_id(0), channels = get_global_size(0);
    float weights[MAX_TAPS], history[MAX_TAPS];
    #pragma unroll
    for (int k = 0; k < taps; k++) {
        weights[k] = 0.0f;
        history[k] = 0.0f;
    }

    float power = 0.0f;
    for (int n = 0; n < samples; n++) {
        #pragma unroll
        for (int k = taps - 1; k > 0; k--)
            history[k] = history[k - 1];
        history[0] = input[n * channels + channel];

        float estimate = 0.0f;
        #pragma unroll
        for (int k = 0; k < taps; k++)
            estimate += weights[k] * history[k];
        float error = desired[n * channels + channel] - estimate;
        #pragma unroll
        for (int k = 0; k < taps; k++)
            weights[k] += mu * error * history[k];
        power += error * error;
    }
    error_power[channel] = power;
}
