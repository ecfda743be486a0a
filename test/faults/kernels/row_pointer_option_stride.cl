// hazard: A flat array is seen as rows whose length is an option.
// unspill: -- -DN=4
// flags: -DN=4
// flags: -DN=2
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=2
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0, w[8];
    for (int i = 0; i < 8; i++)
        w[i] = in[gid + i];
    uint (*rows)[N] = (uint (*)[N])w;
    for (int i = 0; i < n; i++)
        h += rows[1][i];
    out[gid] = h;
}
