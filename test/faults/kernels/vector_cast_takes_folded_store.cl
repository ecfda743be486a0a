// hazard: A folded j++ becomes (j = 1, 0), and the vector cast before it reads that as two lanes.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint w[4];
    for (int i = 0; i < 4; i++)
        w[i] = in[gid * 4 + i];
    uint h = 0;
    for (int i = 0; i < 4; i++) {
        int j = i;
        int2 u = w[i] & 1 ? (int2)j++ : (int2)9;
        h = h * 31 + u.x + 7 * u.y + j;
    }
    out[gid] = h + w[in[gid] & 3];
}
