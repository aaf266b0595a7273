// Integer kernels for buffers that are larger than the members. Matrices are stored by rows.

#define TILE 8

kernel void blur(global uint* out, global const uint* in, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    out[y * width + x] = in[y * width + max(x - 1, 0)] + 3 * in[y * width + min(x + 1, width - 1)] +
                         5 * in[max(y - 1, 0) * width + x] +
                         7 * in[min(y + 1, height - 1) * width + x];
}

kernel void product(global uint* c, global const uint* a, global const uint* b, int n) {
    const int column = get_global_id(0), row = get_global_id(1);
    uint sum = 0;
    for (int p = 0; p < n; ++p) sum += a[row * n + p] * b[p * n + column];
    c[row * n + column] = sum;
}

kernel void tiled_product(global uint* c, global const uint* a, global const uint* b, int n) {
    local uint a_tile[TILE][TILE], b_tile[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_group_id(0) * TILE + x, row = get_group_id(1) * TILE + y;
    uint sum = 0;
    for (int base = 0; base < n; base += TILE) {
        a_tile[y][x] = a[row * n + base + x];
        b_tile[y][x] = b[(base + y) * n + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int p = 0; p < TILE; ++p) sum += a_tile[y][p] * b_tile[p][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + column] = sum;
}

kernel void add_in_strides(global uint* data, uint count) {
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) data[i] += i;
}

kernel void sum_rows(global uint* sums, global const uint* starts, global const uint* values) {
    const size_t row = get_global_id(0);
    uint sum = 0;
    for (uint i = starts[row]; i < starts[row + 1]; ++i) sum += values[i];
    sums[row] = sum;
}

kernel void pick(global uint* out, global const uint* in, global const uint* indices) {
    out[get_global_id(0)] = in[indices[get_global_id(0)]];
}

kernel void look_up(global uint* data, constant uint* table, global uint* unused) {
    data[get_global_id(0)] = table[data[get_global_id(0)] % 16];
}

kernel void add_pixels(global uint* sums, read_only image2d_t image) {
    const int i = get_global_id(0);
    sums[i] += read_imageui(image, (int2)(i % 16, i / 16 % 16)).x;
}
