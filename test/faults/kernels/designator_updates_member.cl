// hazard: A designator overrides one member of a member that a struct initialised.
// unspill:
// launch: run global=32 local=32 : uint[128]=0 uint[2048] int=5 int=300
typedef struct { uint x, y; } P; typedef struct { P p; uint a[4]; } S;
__kernel void run(__global uint *out, __global const uint *in, int n, int m)
{
    const int g = get_global_id(0);
    uint h = in[g];
    P q = {h, 5}; S s = {.p = q, .p.y = 9, .a = {1, [2] = h}};
    s.a[g & 3]++; h += s.p.x * 3 + s.p.y;
    for (int i = 0; i < 4; i++) h = h * 3 + s.a[i];
    out[g] = h;
}
