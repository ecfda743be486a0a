// hazard: A wide string's characters are cut to a byte.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    int w[4] = L"a\x1234z";
    w[g & 3]++;
    for (int f = 0; f < 4; f++) h = h * 31 + w[f];
    out[g] = h;
}
