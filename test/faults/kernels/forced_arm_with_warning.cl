// hazard: An arm with #warning is taken for one with #error, and is never forced.
// unspill: -- -DW=3
// flags: -DW=3
// flags: -DW=7
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
#if W * W == 49
#warning slow path
    w[1]++;
#endif
    for (int i = 0; i < n; i++) h = h * 3 + w[i];
    out[g] = h;
}
