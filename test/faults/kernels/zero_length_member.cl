// hazard: A member array has no elements in this build, and its size is a divisor.
// unspill: -- -DEXTRA=0
// flags: -DEXTRA=0
// flags: -DEXTRA=2
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    struct { uint w[4]; uint extra[EXTRA]; } s = {{1, 2}};
    s.w[in[gid] & 3]++;
    out[gid] = s.w[1] + s.w[2];
}
