uint F(__global const uint *in, int g)
{
    uint w[4] = {0};
    uint h = 0;
    for (int i = 0; i < N; i++)
        w[i] = in[g + i];
    for (int i = 0; i < 4; i++)
        h = h * 3 + w[(g + i) % 4];
    return h;
}
