// hazard: An element type that is __typeof__ of an option is spelled as it is in this build.
// unspill: -- -DSCALE=3
// flags: -DSCALE=3
// flags: -DSCALE=5000000000L
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    __typeof__(SCALE) w[4];
    for (int i = 0; i < 4; i++)
        w[i] = in[gid + i] & 0xFFFF;
    const long scaled = (w[in[gid] & 3] = w[1] * SCALE);
    out[gid] = scaled >> 32;
}
