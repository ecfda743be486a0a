// hazard: A designator overrides one member of an element that a struct initialised.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
typedef struct { uint x, y; } P;
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    P q = {h, 5}; P w[3] = {q, [0].y = 9, [2] = q, [1].x = 4};
    w[g % 3].x++;
    for (int i = 0; i < 3; i++) h = h * 3 + w[i].x + 7 * w[i].y;
    out[g] = h;
}
