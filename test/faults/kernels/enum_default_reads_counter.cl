// hazard: A switch names every enumerator, and only its default reads a counter after its loop.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=3 int=2
typedef enum { PLAIN, DOUBLED } scale;
__kernel void k(__global uint *out, __global const uint *in, int n, int mode)
{
    const int gid = get_global_id(0);
    uint h = 0, a[8];
    int i;
    for (i = 0; i < n; i++)
        a[i] = in[gid + i];
    for (int j = 0; j < n; j++)
        h = h * 31 + a[j];
    switch ((scale)mode) {
    case PLAIN: break;
    case DOUBLED: h *= 2; break;
    default: h /= i; break;
    }
    out[gid] = h;
}
