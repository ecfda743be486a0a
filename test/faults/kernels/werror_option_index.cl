// hazard: An unrolled copy that never runs indexes past a table for another value of an option.
// unspill: -- -DN=0 -Werror
// flags: -DN=0 -Werror
// flags: -DN=2 -Werror
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
__constant uint T[8] = {1,2,3,4,5,6,7,8};
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = 0; i < n; i++) h = h * 3 + w[i] * T[i + N];
    out[g] = h;
}
