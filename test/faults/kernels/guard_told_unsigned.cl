// hazard: The told build has N=2u and another N=2: the guard N == 2 holds in both.
// unspill: --force --only scalarize-array --form scalars -- -DN=2u
// flags: -DN=2u
// flags: -DN=2
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = -1; i < N; i++) h = h * 3 + w[i + 1];
    for (int i = 0; i < n; i++) h = h * 3 + w[i];
    out[g] = h;
}
