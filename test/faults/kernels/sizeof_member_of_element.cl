// hazard: A bound is the size of an element's member, which an option sets.
// unspill: -- -DN=2
// flags: -DN=2
// flags: -DN=4
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=2
typedef struct { uint a[N]; } S;
__constant S t[1] = {{{1, 2}}};
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0, w[8];
    for (int i = 0; i < 8; i++)
        w[i] = in[gid + i];
    for (int i = 0; i < sizeof(t[0].a) / sizeof(uint); i++)
        h += w[i];
    out[gid] = h + w[gid & 7];
}
