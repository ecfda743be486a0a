// hazard: clz(N) and N << 31 are folded, and N is long in another build.
// unspill: --force --only scalarize-array --form scalars -- -DN=1
// flags: -DN=1
// flags: -DN=1L
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = 0; i < 4; i++) h = h * 3 + w[i] + w[(N << (31 + i)) > 0] + w[clz(N) >> 5];
    out[g] = h;
}
