// All-pairs forces. Every work-item loads the same bodies, so the group can share the loads.
// launch: forces global=32 local=16 : float[1200] float[128]=0 int=300
__kernel void forces(__global const float4 *body, __global float4 *force, int count)
{
    __local float4 body_tile[256];
    const int local_id = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    const int group_items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    size_t gid = get_global_id(0);
    float4 me = body[gid], sum = 0.0f;
    if (count >= 256) {
        for (int tile_start = 0, tile_end; tile_start < count; tile_start = tile_end) {
            tile_end = count - tile_start > 256 ? tile_start + 256 : count;
            for (int k = local_id; k < tile_end - tile_start; k += group_items) {
                const int p = tile_start + k;
                body_tile[k] = body[p];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
            #pragma unroll 32
            for (int p = tile_start; p < tile_end; p++) {
                float4 other = body_tile[p - tile_start];
                float3 d = other.xyz - me.xyz;
                float r = native_rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
                sum.xyz += d * (other.w * r * r * r);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    } else {
        // NOLINTBEGIN(unspill-*)
        for (int p = 0; p < count; p++) {
            float4 other = body[p];
            float3 d = other.xyz - me.xyz;
            float r = native_rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
            sum.xyz += d * (other.w * r * r * r);
        }
        // NOLINTEND(unspill-*)
    }
    force[gid] = sum;
}
