// hazard: #if MODE < 0 is only reached by force, so it is never combined with #ifdef FAST.
// unspill: -- -DMODE=0
// flags: -DMODE=0
// flags: -DMODE=-1 -DFAST
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    int a = 0, b = 0;
#if MODE < 0
    a = g;
#endif
#ifdef FAST
    b = a;
#endif
    for (int p = 0; p < m; p++) h = h * 3 + in[p + b];
    out[g] = h;
}
