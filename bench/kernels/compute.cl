// A body is its position and, in w, its mass. A force is an acceleration and, in w, the potential.
kernel void nbody(global const float4* bodies, global float4* forces, int n, float softening,
                  local float4* tile) {
    const int i = get_global_id(0);
    const int lane = get_local_id(0), tile_size = get_local_size(0);
    const float3 position = bodies[min(i, n - 1)].xyz;

    float4 force = 0.0f;
    for (int base = 0; base < n; base += tile_size) {
        tile[lane] = base + lane < n ? bodies[base + lane] : (float4)(0.0f);
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < tile_size; ++j) {
            const float3 d = tile[j].xyz - position;
            const float inverse = rsqrt(dot(d, d) + softening);
            const float potential = tile[j].w * inverse;
            force += (float4)(d * (potential * inverse * inverse), potential);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (i < n) forces[i] = force;
}

kernel void mandelbrot(global uint* counts, int width, int height, float left, float top,
                       float step, uint limit) {
    const int column = get_global_id(0), row = get_global_id(1);
    if (column >= width || row >= height) return;
    const float cx = left + column * step, cy = top + row * step;
    float x = 0.0f, y = 0.0f;
    uint count = 0;
    while (count < limit && x * x + y * y <= 4.0f) {
        const float next_x = x * x - y * y + cx;
        y = 2.0f * x * y + cy;
        x = next_x;
        ++count;
    }
    counts[row * width + column] = count;
}

// k-means over 8-bit features. Points are stored a feature at a time, centres a centre at a time.
#define FEATURES 8
#define CLUSTERS 32
#define TOTALS (FEATURES + 1)  // A cluster's feature sums, then its size.

kernel void kmeans_assign(global const float* points, global const float* centres,
                          global uint* labels, int n) {
    const int i = get_global_id(0);
    if (i >= n) return;
    float point[FEATURES];
    for (int f = 0; f < FEATURES; ++f) point[f] = points[f * n + i];

    float nearest = FLT_MAX;
    uint label = 0;
    for (int cluster = 0; cluster < CLUSTERS; ++cluster) {
        float squared = 0.0f;
        for (int f = 0; f < FEATURES; ++f) {
            const float d = point[f] - centres[cluster * FEATURES + f];
            squared += d * d;
        }
        if (squared < nearest) {
            nearest = squared;
            label = cluster;
        }
    }
    labels[i] = label;
}

kernel void kmeans_accumulate(global const float* points, global const uint* labels,
                              global uint* totals, int n) {
    local uint partial[CLUSTERS * TOTALS];
    for (int j = get_local_id(0); j < CLUSTERS * TOTALS; j += get_local_size(0)) partial[j] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);

    const int i = get_global_id(0);
    if (i < n) {
        local uint* cluster = partial + labels[i] * TOTALS;
        for (int f = 0; f < FEATURES; ++f) atomic_add(&cluster[f], (uint)points[f * n + i]);
        atomic_inc(&cluster[FEATURES]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int j = get_local_id(0); j < CLUSTERS * TOTALS; j += get_local_size(0)) {
        if (partial[j] != 0) atomic_add(&totals[j], partial[j]);
    }
}

kernel void kmeans_update(global const uint* totals, global float* centres) {
    const int cluster = get_global_id(0);
    const uint size = totals[cluster * TOTALS + FEATURES];
    if (size == 0) return;
    for (int f = 0; f < FEATURES; ++f) {
        centres[cluster * FEATURES + f] = totals[cluster * TOTALS + f] / size;
    }
}
