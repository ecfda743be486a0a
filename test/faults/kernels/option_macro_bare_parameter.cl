// hazard: A function-like option uses its parameter without parentheses in another build, and its argument is folded.
// unspill:
// flags:
// flags: -DF(x)=(x*2)
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
#ifndef F
#define F(x) (x)
#endif
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = 0; i < n; i++) h = h * 3 + F(i + 1) + w[i];
    out[g] = h;
}
