// Matrices are stored by rows.

#define TILE 16

kernel void gemm_naive(int m, int n, int k, global const float* a, global const float* b,
                       global float* c) {
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    if (row >= m || column >= n) return;
    float sum = 0.0f;
    for (int p = 0; p < k; ++p) sum += a[row * k + p] * b[p * n + column];
    c[row * n + column] = sum;
}

kernel void gemm_tiled(int m, int n, int k, global const float* a, global const float* b,
                       global float* c) {
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    const int x = get_local_id(0), y = get_local_id(1);
    const int column = get_group_id(0) * TILE + x;
    const int row = get_group_id(1) * TILE + y;

    float sum = 0.0f;
    for (int base = 0; base < k; base += TILE) {
        a_tile[y][x] = row < m && base + x < k ? a[row * k + base + x] : 0.0f;
        b_tile[y][x] = base + y < k && column < n ? b[(base + y) * n + column] : 0.0f;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int p = 0; p < TILE; ++p) sum += a_tile[y][p] * b_tile[p][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) c[row * n + column] = sum;
}

kernel void transpose(global const float* in, global float* out, int rows, int columns) {
    local float tile[TILE][TILE + 1];  // The padding avoids bank conflicts.
    const int x = get_local_id(0), y = get_local_id(1);
    const int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

    if (top + y < rows && left + x < columns) tile[y][x] = in[(top + y) * columns + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left + y < columns && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}

// Every work-item gets the sum of the group's values.
float group_sum(float value, local float* partial) {
    const int lane = get_local_id(0);
    partial[lane] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
        if (lane < stride) partial[lane] += partial[lane + stride];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return partial[0];
}

// One group a row.
kernel void gemv(global const float* a, global const float* x, global float* y, int columns,
                 local float* partial) {
    global const float* row = a + get_group_id(0) * columns;
    float sum = 0.0f;
    for (int j = get_local_id(0); j < columns; j += get_local_size(0)) sum += row[j] * x[j];
    sum = group_sum(sum, partial);
    if (get_local_id(0) == 0) y[get_group_id(0)] = sum;
}

// One group a row.
kernel void rms_norm(global const float* in, global const float* gain, global float* out,
                     int columns, local float* partial) {
    const int start = get_group_id(0) * columns;
    float squares = 0.0f;
    for (int j = get_local_id(0); j < columns; j += get_local_size(0)) {
        squares += in[start + j] * in[start + j];
    }
    const float scale = rsqrt(group_sum(squares, partial) / columns);
    for (int j = get_local_id(0); j < columns; j += get_local_size(0)) {
        out[start + j] = in[start + j] * scale * gain[j];
    }
}

// One work-item a column, so that neighbours read neighbouring addresses.
kernel void column_means(global const float* a, global float* means, int rows, int columns) {
    const int column = get_global_id(0);
    if (column >= columns) return;
    float sum = 0.0f;
    for (int row = 0; row < rows; ++row) sum += a[row * columns + column];
    means[column] = sum / rows;
}
