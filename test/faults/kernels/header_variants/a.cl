// hazard: A macro from a header on the -I path is frozen, and another build has another path.
// launch: k global=8 local=4 : uint[8]=0 uint[512]
#include "c.h"
uint f(__global const uint *in, int g)
{
    uint w[4] = {0};
    uint h = 0;
    for (int i = 0; i < N; i++)
        w[i] = in[g + i];
    for (int i = 0; i < 4; i++)
        h = h * 3 + w[(g + i) % 4];
    return h;
}

__kernel void k(__global uint *out, __global const uint *in)
{
    const int g = get_global_id(0);
    out[g] = f(in, g);
}
