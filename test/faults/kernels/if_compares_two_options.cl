// hazard: Two arms matter only together, and one tests two options for equality.
// unspill: -- -DIN_W=4 -DOUT_W=8
// flags: -DIN_W=4 -DOUT_W=8
// flags: -DIN_W=2 -DOUT_W=2
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=300
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    int lane = 0, skip = 0;
#if IN_W == 2
    lane = gid;
#endif
#if IN_W == OUT_W
    skip = lane;
#endif
    uint h = lane;
    for (int i = 0; i < n; i++)
        h = h * 3 + in[i + skip];
    out[gid] = h;
}
