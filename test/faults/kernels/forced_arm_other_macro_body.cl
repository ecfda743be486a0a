// hazard: An arm that no tried value reaches gives a macro another body, which is folded as if fixed.
// unspill: -- -DW=3
// flags: -DW=3
// flags: -DW=7
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
#if W * W == 49
#define ORDER(a, b) ((b) - (a))
#else
#define ORDER(a, b) ((a) + (b))
#endif
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = 0; i < n; i++) h = h * 3 + w[ORDER(i, 7) & 7] + w[i];
    out[g] = h;
}
