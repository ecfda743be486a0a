// hazard: An option in a private table's initialiser is not a constant in another build, and the table moves to __constant.
// unspill: -- -DV=16
// flags: -DV=16
// flags: -DV=get_global_id(0)
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300

__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    const uint T[16] = {1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,V};
    for (int i = 0; i < m; i++) h = h * 3 + T[(h >> 4) & 15];
    out[g] = h;
}
