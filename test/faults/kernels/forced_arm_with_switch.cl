// hazard: A forced arm is not combined with an ordinary #ifdef.
// unspill: --force --only scalarize-array --form scalars -- -DW=3
// flags: -DW=3
// flags: -DW=7 -DFAST
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[4]; for (int f = 0; f < 4; f++) w[f] = in[g + f];
    int a = 0, b = 0;
#if W * W == 49
    a = 1;
#endif
#ifdef FAST
    b = 1;
#endif
    for (int i = 0; i < 2; i++) h += w[i + (a & b)];
    out[g] = h;
}
