// hazard: Two #if tests read bits of one option, and no tried value sets both.
// unspill: -- -DFLAGS=0
// flags: -DFLAGS=0
// flags: -DFLAGS=6
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    int a = 0, b = 0;
#if FLAGS & 2
    a = g;
#endif
#if FLAGS & 4
    b = a;
#endif
    for (int p = 0; p < m; p++) h = h * 3 + in[p + b];
    out[g] = h;
}
