// hazard: With a large step, rounding up the width of a tile overflows, so the tile is never filled.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=1146000000
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0;
    for (int x = -1000000000; x < n; x += 3000000)
        h = h * 31 + (in[x / 3000000 + 400] ^ gid);
    out[gid] = h;
}
