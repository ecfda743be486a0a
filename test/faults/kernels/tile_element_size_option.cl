// hazard: An option sizes a member of what is loaded, so the tile outgrows __local memory.
// unspill: -- -DN=2
// flags: -DN=2
// flags: -DN=40
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=100
typedef struct { uint a[N]; } S;
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    __global const S *p = (__global const S *)in;
    uint h = gid;
    for (int i = 0; i < n; i++) {
        S s = p[i];
        h = h * 3 + s.a[0] + s.a[1];
    }
    out[gid] = h;
}
