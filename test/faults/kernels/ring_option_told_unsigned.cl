// hazard: The told build has N=4u and another N=4: (i - 3) % N is negative only in the second.
// unspill: -- -DN=4u
// flags: -DN=4u
// flags: -DN=4
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = 0; i < n + g; i++) { h = h * 3 + w[(i - 3) % N + 3]; w[i % N] += h; }
    for (int f = 0; f < 8; f++) h = h * 31 + w[f];
    out[g] = h;
}
