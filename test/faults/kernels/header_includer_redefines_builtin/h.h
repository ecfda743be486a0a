uint f(__global const uint *in, int g)
{
    uint w[4] = {0};
    uint h = 0;
    for (int i = 0; i < 4; i++)
        w[i] = in[g + i];
    for (int i = 0; i < 4; i++)
        h = h * 3 + w[min(i + 1, 3)] + w[g & 3];
    return h;
}
