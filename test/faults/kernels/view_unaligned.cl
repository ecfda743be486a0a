// hazard: A word is read at a byte offset through a type with aligned(1).
// unspill:
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=5
typedef uint __attribute__((aligned(1))) unaligned_uint;
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0, w[8];
    for (int i = 0; i < 8; i++)
        w[i] = in[gid + i];
    for (int i = 0; i < n; i++)
        h += w[i];
    out[gid] = h + *(unaligned_uint *)((uchar *)w + 1);
}
