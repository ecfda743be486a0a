// hazard: An inactive kernel calls a static helper by a pasted name, and the helper gains a parameter where it stands.
// unspill:
// flags:
// flags: -DX
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
__constant uint T[16] = {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,99};
static uint look_a(uint k) { return T[k & 15]; }
#define LOOK(s, k) look_##s(k)
#ifdef X
__kernel void other(__global uint *o) { o[0] = LOOK(a, o[1]); }
#endif
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    for (int i = 0; i < m; i++) h = h * 3 + look_a(h >> 4);
    out[g] = h;
}
