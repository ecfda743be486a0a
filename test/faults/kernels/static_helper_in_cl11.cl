// hazard: The copy of a helper is static, and another build is OpenCL C 1.1.
// unspill:
// flags:
// flags: -cl-std=CL1.1
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
void add(uint *a, uint k) { a[k & 31] += k; }
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    uint x[32] = {0};
    for (int i = 0; i < m; i++) add(x, in[g + i]);
    for (int f = 0; f < 32; f++) h = h * 31 + x[f];
    out[g] = h;
}
