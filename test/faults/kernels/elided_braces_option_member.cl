// hazard: An initialiser without inner braces fills a member that an option sizes.
// unspill: -- -DN=3
// flags: -DN=3
// flags: -DN=4
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=3
typedef struct { uint a[N]; uint b; } S;
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    S s = {1, 2, 3, gid};
    uint h = s.b;
    for (int i = 0; i < n; i++)
        h = h * 3 + s.a[i];
    out[gid] = h;
}
