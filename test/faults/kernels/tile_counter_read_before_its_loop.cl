// hazard: An address reads an inner loop's counter before that loop starts, so the value is the one left from earlier.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=300
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    uint h = get_global_id(0);
    int j;
    for (int i = 0; i < n; i++) {
        for (j = 0; j < 3; j++)
            h = h * 31 + in[i * 8 + j];
        const int rest = i * 8 + j;
        for (j = 0; j < 2; j++)
            h = h * 7 + in[rest + j];
    }
    out[get_global_id(0)] = h;
}
