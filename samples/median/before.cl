// A 3x3 median filter. The sort's run-time index keeps `window` in scratch memory.
// launch: median3 global=16,8 local=8,4 : float[180] float[128]=0 int=18
__kernel void median3(__global const float *in, __global float *out, int pitch)
{
    int x = get_global_id(0), y = get_global_id(1);
    float window[9];
    int n = 0;
    for (int dy = 0; dy < 3; dy++)
        for (int dx = 0; dx < 3; dx++)
            window[n++] = in[(y + dy) * pitch + x + dx];
    for (int i = 1; i < 9; i++) {
        float v = window[i];
        int j = i - 1;
        while (j >= 0 && window[j] > v) {
            window[j + 1] = window[j];
            j--;
        }
        window[j + 1] = v;
    }
    out[y * get_global_size(0) + x] = window[4];
}
