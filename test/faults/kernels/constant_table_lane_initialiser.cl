// hazard: A private table moves to __constant, and older compilers do not take a lane as a constant.
// unspill: --force
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    const int4 t[2] = {(int4)((int2)(1, 2).y), (int4)(5, 0, 7, 8)};
    uint h = 0;
    for (int i = 0; i < 64; i++)
        h = h * 31 + t[in[gid + i] & 1].x;
    out[gid] = h;
}
