// hazard: A header is included twice as a template, and fix reports an error in valid code.
// unspill:
// launch: k global=8 local=4 : uint[8]=0 uint[512]
#define N 4
#define F f
#include "h.h"
#undef N
#undef F
#define N 2
#define F f2
#include "h.h"
__kernel void k(__global uint *out, __global const uint *in)
{
    const int g = get_global_id(0);
    out[g] = f(in, g) + f2(in, g);
}
