// hazard: An unrolled copy that never runs divides by zero for another value of an option.
// unspill: -- -DN=9 -Werror
// flags: -DN=9 -Werror
// flags: -DN=6 -Werror
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f];
    for (int i = 0; i < n; i++) h = h * 3 + w[i] / (N - i);
    out[g] = h;
}
