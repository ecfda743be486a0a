// hazard: An element with no initialiser gets {0}, which sets only the first, narrower member of its union.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=5
typedef union { uchar byte; uint word; } Cell;
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    const int gid = get_global_id(0);
    Cell a[4] = {{.word = 7}};
    a[in[gid] & 3].word += 1;
    out[gid] = a[0].word + 3 * a[1].word + 5 * a[2].word + 7 * a[3].word;
}
