// hazard: Two arms matter only together, and one compares an option with a character.
// unspill:
// flags:
// flags: -DMODE=98 -DFAST
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=300
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    int lane = 0, skip = 0;
#ifdef FAST
    lane = gid;
#endif
#if MODE == 'b'
    skip = lane;
#endif
    uint h = lane;
    for (int i = 0; i < n; i++)
        h = h * 3 + in[i + skip];
    out[gid] = h;
}
