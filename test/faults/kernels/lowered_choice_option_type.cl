// hazard: A ?: that becomes an if loses the conversion to the type of an option.
// unspill: -- -DS=2
// flags: -DS=2
// flags: -DS=2.5f
// flags: -DS=2u
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
int f(uint *w, int k) { int s = 0; for (int i = 0; i < k; i++) s += w[i] >> 4; return s; }
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    long x;
    x = g & 1 ? f(w, n) : S;
    h = x + (x >> 32);
    out[g] = h;
}
