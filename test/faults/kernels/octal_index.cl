// hazard: An octal index is read back from its text as a decimal number.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint w[16];
    for (int i = 0; i < 16; i++)
        w[i] = in[gid * 16 + i];
    const uchar *bytes = (const uchar *)w;
    out[gid] = bytes[010] + w[in[gid] & 15];
}
