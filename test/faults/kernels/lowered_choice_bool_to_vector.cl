// hazard: A choice between two bools is an int, but a bool becomes -1 in a vector.
// unspill: --force --only scalarize-array --form scalars
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=1
bool odd(const uint *a) { return a[1] & 1; }
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint w[8];
    for (int i = 0; i < 8; i++)
        w[i] = in[gid + i];
    const bool yes = true;
    int4 v;
    v = gid & 1 ? odd(w) : yes;
    out[gid] = v.x + w[gid & 7];
}
