// hazard: An arm that no tried value reaches redefines a built-in that is folded.
// unspill: -- -DW=3
// flags: -DW=3
// flags: -DW=7
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
#if W * W == 49
#define min max
#endif
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = 0; i < n; i++) h = h * 3 + w[min(i, 3)] + w[i];
    out[g] = h;
}
