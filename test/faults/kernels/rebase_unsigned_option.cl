// hazard: y < k + N with a negative k runs differently when N is unsigned, and the guard does not tell.
// unspill: -- -DN=4
// flags: -DN=4
// flags: -DN=4u
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    int k = n - 7 + (g & 3);
    for (int i = 0; i < N; i++) h = h * 3 + w[i];
    for (int y = k; y < k + N; y++) h = h * 3 + w[y - k];
    out[g] = h;
}
