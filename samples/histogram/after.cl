// A histogram per work-item. Its index depends on the data, so registers cannot hold it.
// launch: mode global=256 local=128 : uint[2048] int[256]=0 int=8
#define BINS 32
__attribute__((reqd_work_group_size(128, 1, 1)))
__kernel void mode(__global const uint *samples, __global int *out, int count)
{
    const uint lane = get_local_id(0);
    size_t gid = get_global_id(0), n = get_global_size(0);
    __local int bins_columns[BINS][128];
    for (int element = 0; element < BINS; element++)
        bins_columns[element][lane] = 0;
    for (int t = 0; t < count; t++) {
        uint v = samples[t * n + gid];
        for (int b = 0; b < 4; b++)
            bins_columns[(v >> (8 * b)) % BINS][lane]++;
    }
    int top = 0, most = 0;
    for (int i = 0; i < BINS; i++)
        if (bins_columns[i][lane] > most) {
            most = bins_columns[i][lane];
            top = i;
        }
    out[gid] = top;
}
