// hazard: A table gets its size from an earlier declaration, which has an option.
// unspill: --force -- -DN=4
// flags: -DN=4
// flags: -DN=8
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=1
extern __constant uint t[N];
__constant uint t[] = {1, 2, 3, 4};
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    out[gid] = t[in[gid] % N];
}
