// hazard: The cap of a falling loop is an unsigned test when N is unsigned.
// unspill: -- -DN=8
// flags: -DN=8
// flags: -DN=8u
// flags: -DN=6
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[N]; for (int f = 0; f < N; f++) w[f] = in[g + f];
    for (int i = n; i >= g % 3; i--) h = h * 3 + w[i];
    for (int i = 0; i > -n; i--) h = h * 3 + w[N - 1 + i];
    out[g] = h;
}
