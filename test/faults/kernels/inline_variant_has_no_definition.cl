// hazard: An inline helper owes its external definition to a prototype, which its variant does not get.
// unspill:
// flags: -cl-opt-disable
// launch: k global=16 local=8 : uint[16]=0
__constant uint box[16] = {1, 5, 2, 8, 3, 9, 4, 7, 11, 15, 13, 12, 0, 6, 10, 14};
uint substitute(uint x);
__inline__ uint substitute(uint x) { return box[x & 15] + box[(x >> 4) & 15] * 16; }
__kernel void k(__global uint *out)
{
    uint h = get_global_id(0);
    for (int i = 0; i < 64; i++)
        h = h * 3 + substitute(h ^ i);
    out[get_global_id(0)] = h;
}
