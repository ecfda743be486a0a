// hazard: The position of *++p in a two-dimensional array is hoisted above the left side of a comma.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
#define NEXT(p) (top = *(p) >> 4, top ^ *++(p))
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    uint m[2][4], top, h = 0;
    for (int i = 0; i < 8; i++)
        m[i / 4][i % 4] = in[gid * 8 + i];
    uint *p = m[0];
    for (int i = 0; i < 3; i++)
        h += NEXT(p);
    out[gid] = h + m[in[gid] & 1][1];
}
