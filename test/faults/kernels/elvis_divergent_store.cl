// hazard: The right operand of a ?: without a middle stores in some work-items only, and the variable is taken for uniform.
// unspill:
// launch: k global=8 local=4 : uint[8]=0 uint[512] int=300
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int g = get_global_id(0);
    int o = 0;
    uint h = (g & 1) ?: o++;
    for (int i = 0; i < n; i++)
        h = h * 3 + in[o + i];
    out[g] = h;
}
