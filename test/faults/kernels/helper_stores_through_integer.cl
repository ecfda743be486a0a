// hazard: A helper stores to a private variable whose address it gets as an integer.
// unspill:
// launch: k global=16 local=8 : uint[16]=0 uint[4096] int=300
void set(uintptr_t address) { *(int *)address = get_local_id(0); }
__kernel void k(__global uint *restrict out, __global const uint *restrict in, int n)
{
    int slot = 0;
    set((uintptr_t)&slot);
    const int offset = slot;
    uint h = 0;
    for (int i = 0; i < n; i++)
        h = h * 31 + in[offset + i];
    out[get_global_id(0)] = h;
}
