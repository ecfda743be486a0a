// hazard: An option sizes a member of the elements, so the columns outgrow __local memory.
// unspill: -- -DN=2
// flags: -DN=2
// flags: -DN=64
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=300
typedef struct { uint a[N]; } S;
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    S w[16];
    for (int i = 0; i < 16; i++)
        w[i].a[1] = i;
    for (int i = 0; i < n; i++)
        w[in[gid + i] & 15].a[1] += i;
    out[gid] = w[in[gid] & 15].a[1];
}
