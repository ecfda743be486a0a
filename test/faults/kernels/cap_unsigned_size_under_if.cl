// hazard: An #ifdef makes the size 8u, and the cap i < N - 2 becomes an unsigned test.
// unspill:
// flags:
// flags: -DX
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
#ifdef X
#define N 8u
#else
#define N 8
#endif
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[N]; for (int f = 0; f < N; f++) w[f] = in[g + f];
    for (int i = -2; i < n; i++) h = h * 3 + w[i + 2];
    out[g] = h;
}
