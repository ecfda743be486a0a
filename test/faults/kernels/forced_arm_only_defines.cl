// hazard: An arm that no tried value reaches holds only a #define, so it is never forced.
// unspill: -- -DW=3
// flags: -DW=3
// flags: -DW=7
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
#if W * W == 49
#define EXTRA w[1]++;
#else
#define EXTRA
#endif
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    EXTRA
    for (int i = 0; i < n; i++) h = h * 3 + w[i];
    out[g] = h;
}
