// ELL, SELL, BELL and SBELL. A row is cut into WAYS neighbouring lanes, and SLICE lanes are stored
// together, a step at a time. A work-item has a lane, and there are `count` slices. If NARROW, an
// index is the distance from the lane's last column.

#define BATCH (AREA > 4 ? 1 : AREA > 1 ? 2 : 4)

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sliced(PARAMETERS) {
    const size_t lane = get_global_id(0), slice = lane / SLICE;
    Value sums[VECTORS][BLOCK_ROWS];
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) sums[v][r] = 0;

    if (slice < part.count) {
        const long first = UNIFORM ? slice * part.width : STORED(uint, starts)[slice];
        global const Value* values = STORED(Value, values) + first * (AREA * SLICE) + lane % SLICE;
        global const ColumnIndex* indices = STORED(ColumnIndex, indices) + first * SLICE + lane % SLICE;
        uint column = NARROW ? STORED(uint, firsts)[lane] : 0;
        // A batch's loads are in flight together.
        for (int left = UNIFORM ? part.width : STORED(uint, starts)[slice + 1] - first; left > 0;
             left -= BATCH) {
            uint columns[BATCH];
            Value a[BATCH][AREA];
            EACH(s, BATCH) {
                const uint index = s < left ? indices[s * SLICE] : 0;
                columns[s] = column = NARROW ? column + index : index;
                EACH(e, AREA) a[s][e] = s < left ? values[(s * AREA + e) * SLICE] : real_value(0);
            }
            EACH(s, BATCH) EACH(v, VECTORS) EACH(c, BLOCK_COLUMNS) {
                const Value x = x_in_block(xs, at, columns[s], c, v);
                EACH(r, BLOCK_ROWS) sums[v][r] += padded_product_of(a[s][r * BLOCK_COLUMNS + c], x);
            }
            indices += BATCH * SLICE;
            values += BATCH * AREA * SLICE;
        }
    }

#if WAYS > 1
    local Value shared[GROUP];
    local Value* own = shared + get_local_id(0);
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) {
        barrier(CLK_LOCAL_MEM_FENCE);
        *own = sums[v][r];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane % WAYS == 0) EACH(way, WAYS - 1) sums[v][r] += own[way + 1];
    }
#endif
    const size_t place = lane / WAYS;
    if (lane % WAYS != 0 || place >= part.rows) return;
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) WRITE_Y(ROW_AT(place), r, v, sums[v][r]);
}
