// hazard: A statement after a sliding loop sets its unsigned limit to zero, so a loop that takes the statement in never ends.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096]
__kernel void k(__global uint *out, __global const uint *in)
{
    const int gid = get_global_id(0);
    uint h = 0, a[6];
    for (int i = 0; i < 6; i++)
        a[i] = in[gid * 8 + i];
    for (uint i = 2; i < 6; i++) {
        const uint v = a[i];
        uint low = 1, j = i;
        while (j >= low && a[j - 1] > v) {
            a[j] = a[j - 1];
            j--;
        }
        low = 0;
        a[j] = v;
        h += low;
    }
    for (int i = 0; i < 6; i++)
        h = h * 31 + a[i];
    out[gid] = h;
}
