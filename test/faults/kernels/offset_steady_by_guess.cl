// hazard: An offset counts as steady because the guess pass = 1 skips the arm that changes in the loop.
// unspill: --set home=registers
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint w[4];
    for (int i = 0; i < 4; i++)
        w[i] = in[gid * 4 + i];
    uint h = 0;
    for (int pass = 0; pass < 2; pass++) {
        int base = 0;
        for (int i = gid & 1; i < (pass ? n - 1 : 2 * n); i++) {
            if (i - base == 4)
                base += 4;
            h = h * 31 + w[i - (pass ? 0 : base)] + w[i & 3];
        }
    }
    out[gid] = h;
}
