// hazard: A long constant that starts an int counter is copied without its conversion.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=300
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0;
    for (int c = 0; c < n; c++)
        for (int j = 0x100000001L; j < 4; j++)
            h = h * 31 + (in[c * 4 + j] ^ gid);
    out[gid] = h;
}
