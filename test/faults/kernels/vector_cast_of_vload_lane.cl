// hazard: A vload becomes a literal in parentheses, which the vector cast before it takes without the swizzle.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    float w[4];
    for (int i = 0; i < 4; i++)
        w[i] = in[gid * 4 + i] & 1023;
    out[gid] = length((float2)vload2(1, w).y) + w[in[gid] & 3];
}
