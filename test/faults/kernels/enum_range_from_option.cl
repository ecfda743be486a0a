// hazard: An index gets the range of an unsigned enum, which is signed in the build whose option is negative.
// unspill: -- -DFIRST=0
// flags: -DFIRST=0
// flags: -DFIRST=-1
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
enum Level { LOW = FIRST, MID, HIGH };
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint w[4];
    for (int i = 0; i < 4; i++)
        w[i] = in[gid * 4 + i];
    enum Level level = in[gid] & 1 ? LOW : HIGH;
    out[gid] = w[level % 2 + 1];
}
