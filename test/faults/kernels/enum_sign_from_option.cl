// hazard: An enum is spelled uint, and is signed in the build whose option is negative.
// unspill: -- -DFIRST=0
// flags: -DFIRST=0
// flags: -DFIRST=-1
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
enum Level { LOW = FIRST, MID, HIGH };
__constant enum Level table[8] = {LOW, MID, HIGH, LOW, LOW, HIGH, MID, LOW};
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0;
    for (int i = 0; i < 64; i++)
        h = h * 3 + (table[in[gid + i] & 7] < MID);
    out[gid] = h;
}
