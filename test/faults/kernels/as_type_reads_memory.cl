// hazard: The loop's bound is read through as_type, and the loop changes it.
// unspill: --force
// launch: run global=64 local=32 : uint[64]=6 uint[4096] uint[64]=0
__kernel void run(__global uint *count, __global const uint *in, __global uint *out)
{
    const int gid = get_global_id(0);
    uint a[8] = {0};
    for (int i = 0; i < as_int(count[gid]); i++) {
        a[i] = in[i * 64 + gid];
        count[gid] -= a[i] & 1;
    }
    out[gid] = a[0] + 3 * a[2] + 5 * a[4] + 7 * a[5];
}
