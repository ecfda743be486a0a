// hazard: A pointer difference becomes a difference of offsets, which is unsigned when N is.
// unspill: -- -DN=4
// flags: -DN=4
// flags: -DN=4u
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    uint *p = w + N, *q = w + (g & 7);
    h += (q - p < 0) + *q; h += (uint)((q - (w + N)) >> 32);
    out[g] = h;
}
