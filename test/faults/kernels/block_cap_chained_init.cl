// hazard: A loop starts with j = i = 0, and the capped blocks drop the store to j.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[32]; for (int f = 0; f < 32; f++) w[f] = in[g + f];
    int i, j = 7;
    for (int r = 0; r < m; r++) { for (j = i = 0; i < n; i++) { h = h * 3 + w[i] + j; j += 2; } }
    out[g] = h;
}
