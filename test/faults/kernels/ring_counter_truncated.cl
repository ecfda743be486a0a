// hazard: The ring position is (uint)i % 3 of a long counter, which wraps.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[3]; for (int f = 0; f < 3; f++) w[f] = in[g + f];
    for (long i = 0xfffffffaL; i < 0xfffffffaL + n + g; i++) { w[(uint)i % 3] += h; h = h * 3 + w[0]; }
    for (int f = 0; f < 3; f++) h = h * 31 + w[f];
    out[g] = h;
}
