// ELL, SELL, BELL and SBELL. A row's entries are dealt to WAYS neighbouring lanes in turn, and SLICE
// lanes are stored together, a step at a time. A work-item has a lane, and there are `count` slices.
// If NARROW, an index is the distance from the lane's last column.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sliced(PARAMETERS) {
    const size_t lane = get_global_id(0), slice = lane / SLICE;
    Value sums[VECTORS][BLOCK_ROWS];
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) sums[v][r] = 0;

    if (slice < part.count) {
        const long first = UNIFORM ? slice * part.width : STORED(uint, starts)[slice];
        global const Value* values = STORED(Value, values) + first * (AREA * SLICE) + lane % SLICE;
        global const ColumnIndex* indices = STORED(ColumnIndex, indices) + first * SLICE + lane % SLICE;
        int left = UNIFORM ? part.width : STORED(uint, starts)[slice + 1] - first;
        uint column = NARROW ? STORED(uint, firsts)[lane] : 0, next[BATCH];
        // Indices come a batch early, so that its values and its part of x are in flight together.
        EACH(s, BATCH) next[s] = s < left ? index_once(indices + s * SLICE) : 0;
        for (; left > 0; left -= BATCH, values += BATCH * AREA * SLICE) {
            Value a[BATCH][AREA], x[BATCH][VECTORS][BLOCK_COLUMNS];
            EACH(s, BATCH) EACH(e, AREA)
            a[s][e] = s == 0 || s < left ? value_once(values + (s * AREA + e) * SLICE) : real_value(0);
            EACH(s, BATCH) {
                column = NARROW ? column + next[s] : next[s];
                EACH(v, VECTORS) EACH(c, BLOCK_COLUMNS)
                x[s][v][c] = s == 0 || s < left ? x_in_block(xs, at, column, c, v) : real_value(0);
            }
            indices += BATCH * SLICE;
            EACH(s, BATCH) next[s] = s + BATCH < left ? index_once(indices + s * SLICE) : 0;
            EACH(s, BATCH) EACH(v, VECTORS) EACH(c, BLOCK_COLUMNS) EACH(r, BLOCK_ROWS)
            sums[v][r] += padded_product_of(a[s][r * BLOCK_COLUMNS + c], x[s][v][c]);
        }
    }

#if WAYS > 1
    local Value room[GROUP];
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) sums[v][r] = total_of_neighbours(sums[v][r], WAYS, room);
#endif
    const size_t place = lane / WAYS;
    if (lane % WAYS != 0 || place >= part.rows) return;
    const long row = ROW_AT(place);
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) WRITE_Y(row, r, v, sums[v][r]);
}
