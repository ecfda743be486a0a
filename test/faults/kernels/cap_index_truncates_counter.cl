// hazard: The index is a long counter cut to int, so the array's size does not bound the counter.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (long i = 1L << 32; i < (1L << 32) + n; i++) h = h * 3 + w[(int)i];
    out[g] = h;
}
