// hazard: The arm of a folded ?: is a comma expression, and the cast that splats it makes it two lanes.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint w[4];
    for (int i = 0; i < 4; i++)
        w[i] = in[gid * 4 + i];
    uint2 v = 0;
    uint sum = 5;
    for (int i = 0; i < 4; i++)
        v += i == 0 ? (sum += w[i], w[i]) : v;
    out[gid] = v.x + 3 * v.y + sum + w[in[gid] & 3];
}
