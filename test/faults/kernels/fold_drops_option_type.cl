// hazard: N - i is folded to an int literal, and N is unsigned or long in another build.
// unspill: --force --only scalarize-array --form scalars -- -DN=3
// flags: -DN=3
// flags: -DN=3u
// flags: -DN=3L
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f]; int d = n - 9;
    for (int i = 0; i < N; i++) { h = h * 3 + w[N - 1 - i]; h += (d < N - i) + (h + (N - i)) / 2; }
    out[g] = h;
}
