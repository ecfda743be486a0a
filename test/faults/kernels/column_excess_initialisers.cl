// hazard: An option makes the array shorter than its initialiser, and the columns store every value.
// unspill: -- -DN=32
// flags: -DN=32
// flags: -DN=2
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint x[N] = {1, 2, 3, 4};
    for (int i = 0; i < m; i++) x[in[g + i] % N]++;
    for (int f = 0; f < N; f++) h = h * 31 + x[f];
    out[g] = h;
}
