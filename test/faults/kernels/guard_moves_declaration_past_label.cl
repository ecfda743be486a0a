// hazard: A guard moves an array's declaration past the label of a backward goto.
// unspill:
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=300
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0;
    int round = 0;
    uint w[32] = {0};
    again:
    round++;
    for (int i = 0; i < n; i++)
        w[in[gid + i] & 31]++;
    h += w[in[gid] & 31];
    if (round < 3)
        goto again;
    out[gid] = h;
}
