// hazard: Idle work-items run an initialiser that indexes a private array past its end.
// unspill:
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=300
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    const uint gain[4] = {3, 5, 7, n};
    if (gid >= 4)
        return;
    const uint k = gain[gid];
    uint h = 0;
    for (int i = 0; i < n; i++)
        h += in[i] * k;
    out[gid] = h;
}
