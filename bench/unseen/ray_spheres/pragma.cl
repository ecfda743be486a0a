typedef struct {
    float x, y, z, radius;
} Sphere;

__kernel void primary(__global const Sphere *spheres, int count, int width, int height,
                      __global float *depth)
{
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= width || y >= height)
        return;

    float3 origin = (float3)(0.0f, 0.0f, -3.0f);
    float3 direction = normalize((float3)((float)x / width - 0.5f, (float)y / height - 0.5f, 1.0f));
    float nearest = 100.0f;
    #pragma unroll 8
    for (int i = 0; i < count; i++) {
        Sphere s = spheres[i];
        float3 to_centre = (float3)(s.x, s.y, s.z) - origin;
        float along = dot(to_centre, direction);
        float discriminant = along * along - dot(to_centre, to_centre) + 0.001f * s.radius * s.radius;
        if (discriminant > 0.0f)
            nearest = fmin(nearest, along - sqrt(discriminant));
    }
    depth[y * width + x] = nearest;
}
