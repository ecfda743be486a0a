// hazard: PoCL gives a static helper that it does not inline other __local memory than the kernel has.
// unspill:
// launch: encode global=64 local=32 : uint[64]
#define STEP(k) x = rotate(x ^ keys[(x + k) & 63], 7u) + (x >> 3) * 0x9E3779B9u;
#define STEP8(k) STEP(k) STEP(k + 1) STEP(k + 2) STEP(k + 3) STEP(k + 4) STEP(k + 5) STEP(k + 6) STEP(k + 7)
static uint scramble(const uint *keys, uint x) {
    STEP8(0) STEP8(8) STEP8(16) STEP8(24) STEP8(32) STEP8(40) STEP8(48) STEP8(56)
    return x;
}
__kernel void encode(__global uint *data) {
    size_t id = get_global_id(0);
    uint keys[64];
    for (int i = 0; i < 64; i++) keys[i] = data[id] * (2 * i + 1);
    data[id] = scramble(keys, scramble(keys, scramble(keys, id)));
}
