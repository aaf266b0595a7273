// One step of diffusion with insulated edges.
kernel void heat_2d(global const float* in, global float* out, int width, int height, float rate) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x >= width || y >= height) return;
    const float centre = in[y * width + x];
    const float around = in[y * width + max(x - 1, 0)] + in[y * width + min(x + 1, width - 1)] +
                         in[max(y - 1, 0) * width + x] + in[min(y + 1, height - 1) * width + x];
    out[y * width + x] = centre + rate * (around - 4.0f * centre);
}

#define CELL(x, y, z) (((z) * ny + (y)) * nx + (x))

// One Jacobi sweep with fixed faces.
kernel void jacobi_3d(global const float* in, global float* out, int nx, int ny, int nz) {
    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    if (x >= nx || y >= ny || z >= nz) return;
    if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
        out[CELL(x, y, z)] = in[CELL(x, y, z)];
    } else {
        out[CELL(x, y, z)] =
            (in[CELL(x - 1, y, z)] + in[CELL(x + 1, y, z)] + in[CELL(x, y - 1, z)] +
             in[CELL(x, y + 1, z)] + in[CELL(x, y, z - 1)] + in[CELL(x, y, z + 1)]) *
            (1.0f / 6.0f);
    }
}

#define TILE 16
#define RADIUS 3
#define TAPS (2 * RADIUS + 1)
#define APRON (TILE + 2 * RADIUS)

kernel void convolution(global const float* in, constant float* filter, global float* out,
                        int width, int height) {
    local float tile[APRON][APRON];
    const int lx = get_local_id(0), ly = get_local_id(1);
    const int left = get_group_id(0) * TILE - RADIUS, top = get_group_id(1) * TILE - RADIUS;
    for (int j = ly; j < APRON; j += TILE) {
        for (int i = lx; i < APRON; i += TILE) {
            tile[j][i] = in[clamp(top + j, 0, height - 1) * width + clamp(left + i, 0, width - 1)];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int j = 0; j < TAPS; ++j) {
        for (int i = 0; i < TAPS; ++i) sum += filter[j * TAPS + i] * tile[ly + j][lx + i];
    }
    out[y * width + x] = sum;
}

kernel void sobel(global const uchar* in, global uchar* out) {
    const int x = get_global_id(0), y = get_global_id(1);
    const int width = get_global_size(0), height = get_global_size(1);
    int edge = 0;
    if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
        global const uchar* p = in + y * width + x;
        const int gx = p[1 - width] + 2 * p[1] + p[1 + width] - p[-1 - width] - 2 * p[-1] -
                       p[width - 1];
        const int gy = p[width - 1] + 2 * p[width] + p[width + 1] - p[-width - 1] -
                       2 * p[-width] - p[1 - width];
        edge = (abs(gx) + abs(gy)) / 4;
    }
    out[y * width + x] = convert_uchar_sat(edge);
}
