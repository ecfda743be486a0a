// hazard: An arm that only defines a macro needs a function-like option, so its build is taken not to exist.
// unspill:
// flags:
// flags: -DUSE -DXF(x)=x+1
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
#ifdef USE
#define EXTRA w[1] = XF(w[2]);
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
