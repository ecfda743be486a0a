// hazard: A block of defaults looks like an include guard, so its macros are frozen, and another build skips it.
// unspill:
// flags: -DUNUSED
// flags: -DHOST_CONFIG -DN=3
// launch: k global=8 local=4 : uint[8]=0 uint[64]
#ifndef HOST_CONFIG
#define HOST_CONFIG
#define N 4
#endif
__kernel void k(__global uint *out, __global const uint *in)
{
    const int g = get_global_id(0);
    uint w[4] = {0};
    for (int i = 0; i < N; i++)
        w[i] = in[g + i];
    out[g] = w[g & 3];
}
