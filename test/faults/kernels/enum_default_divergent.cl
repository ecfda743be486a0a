// hazard: A switch names every enumerator, and its default makes an offset differ between work-items.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=300 int=2
typedef enum { FIRST, SECOND } source;
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n, int mode)
{
    const int gid = get_global_id(0);
    int offset;
    switch ((source)mode) {
    case FIRST: offset = 0; break;
    case SECOND: offset = 1; break;
    default: offset = gid; break;
    }
    uint h = 0;
    for (int i = 0; i < n; i++)
        h = h * 31 + in[offset + i];
    out[gid] = h;
}
