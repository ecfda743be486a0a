// hazard: A built-in stores into an array of two dimensions through a pointer that has a side effect.
// unspill:
// launch: k global=16 local=8 : float[16]=0 int[16]=0 int=1
__kernel void k(__global float *out, __global int *count, int n)
{
    const int gid = get_global_id(0);
    float whole[2][4] = {{0}};
    const float part = fract(gid + 7.5f, whole[0] + atomic_inc(count + gid));
    for (int i = 0; i < 64; i++)
        whole[i & 1][(gid + i) & 3] += part;
    out[gid] = whole[n][n];
}
