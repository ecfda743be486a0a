// hazard: An option names one variable of the function, and in another build a counter that unrolling drops.
// unspill: -- -DLOAD=in[g]
// flags: -DLOAD=in[g]
// flags: -DLOAD=in[g+i]
// launch: k global=8 local=4 : uint[8]=0 uint[512]
__kernel void k(__global uint *out, __global const uint *in)
{
    const int g = get_global_id(0);
    uint w[4], h = 0;
    int i = 0;
    for (i = 0; i < 4; i++)
        w[i] = LOAD;
    for (i = 0; i < 4; i++)
        h = h * 3 + w[(g + i) % 4];
    out[g] = h;
}
