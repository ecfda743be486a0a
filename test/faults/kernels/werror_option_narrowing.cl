// hazard: An unrolled counter times an option is a constant that warns for another value.
// unspill: -- -DN=1 -Werror
// flags: -DN=1 -Werror
// flags: -DN=100 -Werror
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[4]; for (int f = 0; f < 4; f++) w[f] = in[g + f];
    for (int i = 0; i < n - 1; i++) { uchar c = i * N; h = h * 3 + w[i] + c; }
    out[g] = h;
}
