// hazard: The start is (ulong)(uint)a and the limit (ulong)a + 2, and the loop is cut to the apparent distance.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint w[8]; for (int f = 0; f < 8; f++) w[f] = in[g + f]; int k = 0, a = -9 - g;
    for (ulong y = (ulong)(uint)a; y < (ulong)a + 2; y++) { h = h * 3 + w[k++]; if (k > n) break; }
    out[g] = h;
}
