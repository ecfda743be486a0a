// hazard: New parentheses after a vector cast make a vector literal, and the swizzle then applies to that.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    union { float4 v; float f[4]; } u;
    for (int i = 0; i < 4; i++)
        u.f[i] = in[gid * 4 + i] & 63;
    u.f[in[gid] & 3] += 1;
    out[gid] = length((float4)u.v.w);
}
