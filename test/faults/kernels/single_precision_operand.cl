// hazard: A temporary takes the type that a literal has under -cl-single-precision-constant, and another build lacks that option.
// unspill: -- -cl-single-precision-constant
// flags: -cl-single-precision-constant
// flags: -DUNUSED
// launch: k global=64 local=4 : uint[64]=0 uint[128]
__kernel void k(__global uint *out, __global const uint *in)
{
    const int g = get_global_id(0);
    float w[4];
    for (int i = 0; i < 4; i++)
        w[i] = in[g + i] >> 8;
    w[g & 3] /= g + 0.1;
    out[g] = as_uint(w[g & 3]);
}
