// hazard: An inactive arm defines a size as an expression without parentheses.
// unspill: --work-group-size 16
// flags:
// flags: -DBIG
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=300
#ifdef BIG
#define N 2 * 16 + 1
#else
#define N 32
#endif
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0, w[N];
    for (int i = 0; i < N; i++)
        w[i] = in[gid + i];
    for (int i = 0; i < n; i++)
        w[in[gid + i] & 31]++;
    for (int i = 0; i < sizeof(w) / sizeof(w[0]); i++)
        h = h * 3 + w[i];
    out[gid] = h;
}
