// As sliced_gpu.cl. A work-item has `batch` slices, and takes eight lanes at a time.

static INLINE void multiply_lanes(global const Value* values, global const ColumnIndex* indices,
                                  global const uint* firsts, long steps, global const Value* xs,
                                  Vectors at, Pack sums[VECTORS][BLOCK_ROWS]) {
    uint columns[8];
    EACH(i, 8) columns[i] = NARROW ? firsts[i] : 0;
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) sums[v][r] = zero_pack();
    for (; steps > 0; --steps, indices += SLICE, values += AREA * SLICE) {
        EACH(i, 8) columns[i] = (NARROW ? columns[i] : 0) + indices[i];
        EACH(v, VECTORS) EACH(c, BLOCK_COLUMNS) {
            Value x[8];
            EACH(i, 8) x[i] = x_in_block(xs, at, columns[i], c, v);
            EACH(r, BLOCK_ROWS)
            add_product(&sums[v][r], load_pack(values + (r * BLOCK_COLUMNS + c) * SLICE), pack_of(x));
        }
    }
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void sliced(PARAMETERS, long batch) {
    const long end = min(((long)get_group_id(0) + 1) * batch, part.count);
    xs += at.x_first;
    at.x_first = 0;
    for (long slice = get_group_id(0) * batch; slice < end; ++slice) {
        const long first = UNIFORM ? slice * part.width : STORED(uint, starts)[slice];
        const long steps = UNIFORM ? part.width : STORED(uint, starts)[slice + 1] - first;
        Value totals[VECTORS][BLOCK_ROWS][SLICE];
        for (int lane = 0; lane < SLICE; lane += 8) {
            Pack sums[VECTORS][BLOCK_ROWS];
            multiply_lanes(STORED(Value, values) + first * (AREA * SLICE) + lane,
                           STORED(ColumnIndex, indices) + first * SLICE + lane,
                           STORED(uint, firsts) + slice * SLICE + lane, steps, xs, at, sums);
            EACH(v, VECTORS) EACH(r, BLOCK_ROWS) store_pack(sums[v][r], totals[v][r] + lane);
        }
        const ulong first_place = slice * (SLICE / WAYS);
        const int places = min(part.rows - (long)first_place, (long)SLICE / WAYS);
        for (int i = 0; i < places; ++i) {
            const long row = ROW_AT(first_place + i);
            EACH(v, VECTORS) EACH(r, BLOCK_ROWS) {
                Value sum = totals[v][r][i * WAYS];
                EACH(way, WAYS - 1) sum += totals[v][r][i * WAYS + way + 1];
                WRITE_Y(row, r, v, sum);
            }
        }
    }
}
