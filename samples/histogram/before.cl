// A histogram per work-item. Its index depends on the data, so registers cannot hold it.
// launch: mode global=256 local=128 : uint[2048] int[256]=0 int=8
#define BINS 32
__kernel void mode(__global const uint *samples, __global int *out, int count)
{
    size_t gid = get_global_id(0), n = get_global_size(0);
    int bins[BINS] = {0};
    for (int t = 0; t < count; t++) {
        uint v = samples[t * n + gid];
        for (int b = 0; b < 4; b++)
            bins[(v >> (8 * b)) % BINS]++;
    }
    int top = 0, most = 0;
    for (int i = 0; i < BINS; i++)
        if (bins[i] > most) {
            most = bins[i];
            top = i;
        }
    out[gid] = top;
}
