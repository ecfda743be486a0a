// hazard: An option is the argument of a type's attribute.
// unspill: -- -DW=2
// flags: -DW=2
// flags: -DW=4
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=2
typedef uint V __attribute__((ext_vector_type(W)));
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    uint h = 0, w[8];
    for (int i = 0; i < 8; i++)
        w[i] = in[gid + i];
    for (int i = 0; i < vec_step(V); i++)
        h += w[i];
    out[gid] = h + w[gid & 7];
}
