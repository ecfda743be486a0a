// hazard: A function-like option does not evaluate its argument in another build, and the argument's store is folded.
// unspill: --force --only scalarize-array --form scalars -- -DF(x)=(x)
// flags: -DF(x)=(x)
// flags: -DF(x)=(0&&(x))
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f]; int k = 0;
    for (int i = 0; i < 4; i++) { h += F(k++); h = h * 3 + w[k]; }
    out[g] = h;
}
