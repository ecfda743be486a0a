// hazard: A function-like option does not evaluate its argument in another build, and the argument's store is folded.
// unspill:
// flags:
// flags: -DLOG(x)=(0)
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
#ifndef LOG
#define LOG(x) (x)
#endif
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[16]; for (int f = 0; f < 16; f++) w[f] = in[g + f]; int k = 0;
    for (int i = 0; i < n; i++) { h += LOG(k++); h = h * 3 + w[k] + w[i]; }
    out[g] = h;
}
