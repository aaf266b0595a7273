kernel void csr_rows(global const uint* row_starts, global const uint* columns,
                     global const float* values, global const float* x, global float* y, int rows) {
    const int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0.0f;
    for (uint j = row_starts[row]; j < row_starts[row + 1]; ++j) sum += values[j] * x[columns[j]];
    y[row] = sum;
}

kernel void gather(global const float* table, global const uint* indices, global float* out) {
    const size_t i = get_global_id(0);
    out[i] = table[indices[i]];
}

kernel void scatter(global const float* in, global const uint* targets, global float* out, int n) {
    const int i = get_global_id(0);
    if (i < n) out[targets[i]] = in[i];
}

// Breadth-first search, one level a step.
#define UNREACHED 0x7fffffffu

kernel void bfs_start(global uint* levels, global uchar* found, int nodes, int root) {
    const int node = get_global_id(0);
    if (node >= nodes) return;
    levels[node] = node == root ? 0 : UNREACHED;
    found[node] = 0;
}

kernel void bfs_expand(global const uint* edge_starts, global const uint* edges,
                       global const uint* levels, global uchar* found, int nodes, uint level) {
    const int node = get_global_id(0);
    if (node >= nodes || levels[node] != level) return;
    for (uint e = edge_starts[node]; e < edge_starts[node + 1]; ++e) {
        if (levels[edges[e]] == UNREACHED) found[edges[e]] = 1;
    }
}

kernel void bfs_advance(global uint* levels, global uchar* found, global uint* changed, int nodes,
                        uint level) {
    const int node = get_global_id(0);
    if (node < nodes && found[node]) {
        found[node] = 0;
        levels[node] = level + 1;
        *changed = 1;
    }
}
