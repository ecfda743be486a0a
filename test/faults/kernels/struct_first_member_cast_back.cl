// hazard: A pointer to the first member of a split struct is cast back to the struct.
// unspill:
// launch: run global=32 local=16 : uint[32]=0 uint[4096] int=5
typedef struct { uint kind; } Base;
typedef struct { Base base; uint scale; uint data[4]; } Shape;
uint weight(const Base *b) { return b->kind ? ((const Shape *)b)->scale : 1; }
__kernel void run(__global uint *out, __global const uint *in, int n)
{
    const int gid = get_global_id(0);
    Shape s;
    s.base.kind = 1;
    s.scale = in[gid];
    for (int i = 0; i < 4; i++)
        s.data[i] = in[gid + i];
    out[gid] = weight(&s.base) + s.data[in[gid] & 3];
}
