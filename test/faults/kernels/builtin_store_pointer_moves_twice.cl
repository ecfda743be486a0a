// hazard: A built-in stores through p++, and p walks over an array of two dimensions.
// unspill: --force
// launch: k global=16 local=8 : float[16]=0
__kernel void k(__global float *out)
{
    const int gid = get_global_id(0);
    float whole[4][4] = {{0}}, sum = 0;
    float *p = whole[0];
    for (int i = 0; i < 4; i++)
        sum += fract(gid + 7.5f * i, p++);
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++)
            sum = sum * 0.5f + whole[i][j];
    out[gid] = sum;
}
