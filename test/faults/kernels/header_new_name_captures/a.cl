// launch: k global=8 local=4 : uint[8]=0 uint[512]
#define EXTRA 1
#include "h.h"
__kernel void k(__global uint *out, __global const uint *in)
{
    const int g = get_global_id(0);
    out[g] = f(in, g);
}
