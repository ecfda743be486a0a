// hazard: A uniform branch stores and returns before the loop.
// unspill:
// launch: run global=64 local=32 : uint[512]=0 uint[4096] int=300
// launch: run global=64 local=32 : uint[512]=0 uint[4096] int=0
// launch: run global=64 local=32 : uint[512]=0 uint[4096] int=7
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0;
    if (n <= 3) { out[gid] = 1; return; } for (int p = 0; p < n; p++) h = h * 3 + (in[p] ^ gid); if (gid < 40) out[gid] = h;
}
