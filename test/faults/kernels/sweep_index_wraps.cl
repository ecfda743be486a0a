// hazard: The index 2 * i wraps, so the array's size does not bound the counter.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (uint i = 0x80000000u + (g & 1); i < 0x80000000u + n - 1; i++) h = h * 3 + w[2 * i];
    out[g] = h;
}
