// hazard: A static helper that PoCL does not inline reads the __local copy of a table.
// unspill:
// launch: encode global=64 local=32 : uint[64]
__constant uint keys[64] = {7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49,50,51,52,53,54,55,56,57,58,59,60,61,62,63,64,65,66,67,68,69,70};
#define STEP(k) x = rotate(x ^ keys[(x + k) & 63], 7u) + (x >> 3) * 0x9E3779B9u;
#define STEP8(k) STEP(k) STEP(k + 1) STEP(k + 2) STEP(k + 3) STEP(k + 4) STEP(k + 5) STEP(k + 6) STEP(k + 7)
static uint scramble(uint x) {
    STEP8(0) STEP8(8) STEP8(16) STEP8(24) STEP8(32) STEP8(40) STEP8(48) STEP8(56)
    return x;
}
__kernel void encode(__global uint *data) {
    size_t id = get_global_id(0);
    data[id] = scramble(scramble(scramble(id)));
}
