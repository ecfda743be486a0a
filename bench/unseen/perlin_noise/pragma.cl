__constant int permutation[256] = {
    106, 178, 186,  37,  32,   2, 254, 154, 115, 243,  83,  27, 248,  25, 218, 122,
     91, 216, 123, 105, 184, 173,  64, 200, 255,  66,  28, 219,  44,  59,  49, 247,
     99, 240,  85,  96, 227,  41,  94, 251, 190,  60, 100,  81,  82, 112,  67, 168,
    188,   4, 198,  39, 181,  77, 214, 239, 231, 152,  97,   3, 225, 120,  86, 176,
    217, 203,   8, 197,   7, 241, 234,  13, 213, 187, 245, 224,  71,  58,   6, 156,
     65, 193,  40, 196, 207,  47,  68, 159, 167,   0, 229, 128, 175,  75, 177,   1,
    139,  84, 103, 102, 238, 145, 157, 133, 199, 153,  45,  53, 135, 183, 124, 110,
    130, 104, 150, 113,  35,  70,  51, 226,  21, 191, 151, 237, 117, 132,  50, 179,
     33, 169,  55, 206, 172,  29,  43,  90, 118,   5,  88,  98,  72, 170,  79, 192,
    194, 121,  69, 233, 235, 195, 202, 189,  89, 162, 185, 201, 215,  19,  10, 164,
    125, 253, 171,  42, 212, 131, 209, 249, 155,  73, 114,  87, 126, 134, 180, 221,
     20,  62, 204,  63,  76,  92, 116, 220, 119,  80, 109, 136, 205, 127,  52, 158,
    222, 228,  16, 182, 140, 246,  95,  48, 163, 208, 148,  26,  46, 174, 143,  78,
    146,  30, 138,  36, 236,  74,  34, 142,  11,  56, 250, 252, 223, 147, 230, 244,
    160, 161,  57,  31, 144, 211,  15, 108, 141,  23,  61,  17, 107, 111,  22,   9,
     54, 129, 232,  14, 149,  93,  24, 137, 210,  18,  12, 166, 101,  38, 242, 165};

int hash(int x, int y, int z)
{
    return permutation[(permutation[(permutation[x & 255] + y) & 255] + z) & 255];
}

float gradient(int h, float3 p)
{
    float u = (h & 8) ? p.y : p.x;
    float v = (h & 4) ? p.z : p.y;
    return ((h & 1) ? -u : u) + ((h & 2) ? -v : v);
}

float noise(float3 p)
{
    int3 cell = convert_int3_rtn(p);
    float3 f = p - floor(p);
    float3 w = f * f * (3.0f - 2.0f * f);
    float corner[8];
    #pragma unroll
    for (int i = 0; i < 8; i++) {
        int3 d = (int3)(i & 1, (i >> 1) & 1, i >> 2);
        corner[i] = gradient(hash(cell.x + d.x, cell.y + d.y, cell.z + d.z), f - convert_float3(d));
    }
    return mix(mix(mix(corner[0], corner[1], w.x), mix(corner[2], corner[3], w.x), w.y),
               mix(mix(corner[4], corner[5], w.x), mix(corner[6], corner[7], w.x), w.y), w.z);
}

__kernel void turbulence(__global const float4 *hits, __global float *shade, int octaves)
{
    int id = get_global_id(0);
    float3 p = 64.0f * hits[id].xyz;
    float sum = 0.0f, amplitude = 1.0f;
    for (int o = 0; o < octaves; o++) {
        sum += amplitude * fabs(noise(p));
        p *= 2.0f;
        amplitude *= 0.5f;
    }
    shade[id] = sum;
}
