// hazard: The alignment of a variable is folded, although an option sets it.
// unspill: -- -DALIGN=4
// flags: -DALIGN=4
// flags: -DALIGN=8
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint w[8] = {0};
    uint x __attribute__((aligned(ALIGN))) = 0;
    for (int i = 0; i < __alignof__(x); i++)
        w[i] = in[gid + i];
    out[gid] = w[in[gid] & 7] + w[5];
}
