// All-pairs forces. Every work-item loads the same bodies, so the group can share the loads.
// launch: forces global=32 local=16 : float[1200] float[128]=0 int=300
__kernel void forces(__global const float4 *body, __global float4 *force, int count)
{
    size_t gid = get_global_id(0);
    float4 me = body[gid], sum = 0.0f;
    for (int p = 0; p < count; p++) {
        float4 other = body[p];
        float3 d = other.xyz - me.xyz;
        float r = native_rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
        sum.xyz += d * (other.w * r * r * r);
    }
    force[gid] = sum;
}
