// hazard: Another build names a static helper through an option, and the helper gains a parameter where it stands.
// unspill: -- -DLOOK=plain
// flags: -DLOOK=plain
// flags: -DLOOK=look
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=300
__constant uint T[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 99};
static uint look(uint k) { return T[k & 15]; }
uint plain(uint k) { return k; }
__kernel void other(__global uint *o) { o[0] = LOOK(o[1]); }
__kernel void run(__global uint *out, __global const uint *in, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    for (int i = 0; i < m; i++)
        h = h * 3 + look(h >> 4);
    out[g] = h;
}
