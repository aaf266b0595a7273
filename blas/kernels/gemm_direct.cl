// GEMM straight from the caller's matrices. The next stage is read while this one is multiplied.
// If SLICED, axis 2 also counts slices of the depth, whose sums add_slices puts together.

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm_direct(
    PRODUCT_PARAMETERS, global Value* partials) {
    local uint4 left[2][STAGE_CHUNKS(ROWS)];
    local uint4 right[2][STAGE_CHUNKS(COLUMNS)];
    const uint layer = get_group_id(2), slices = SLICED ? p.slices : 1;
    SELECT_FROM_BATCH(layer / slices);
    const uint2 tile = own_tile(p);
    const Range rows = block_of(rows_of(p, tiles), tile.x, ROWS / PARTS);
    const Range columns = block_of(columns_of(p, tiles), tile.y, COLUMNS);
    if (rows.x >= rows.y || columns.x >= columns.y || !has_work(p, rows, columns)) return;
    Range depth = depth_of(p, rows, columns);
    if (SLICED) depth = slice_of(depth, layer % slices, slices, STAGE_DEPTH);

    const Factor a = factor_of(as, p.a, rows, true), b = factor_of(bs, p.b, columns, false);
    Packed next_left[FETCHED(ROWS)], next_right[FETCHED(COLUMNS)];
    Real sums[HELD_COLUMNS][RUNS][RUN];
    clear(sums);
    if (depth.x < depth.y) {
        fetch_stage(a, ROWS, depth.x, depth.y, next_left);
        fetch_stage(b, COLUMNS, depth.x, depth.y, next_right);
    }
    uint slot = 0;
    for (long k = depth.x; k < depth.y; slot ^= 1) {
        store_stage(a, ROWS, next_left, (local Packed*)left[slot]);
        store_stage(b, COLUMNS, next_right, (local Packed*)right[slot]);
        barrier(CLK_LOCAL_MEM_FENCE);
        k += STAGE_DEPTH;
        if (k < depth.y) {
            fetch_stage(a, ROWS, k, depth.y, next_left);
            fetch_stage(b, COLUMNS, k, depth.y, next_right);
        }
        multiply_stage((local Packed*)left[slot], (local Packed*)right[slot], sums);
    }

#if SLICED
    FOR_EACH_VALUE {
        const long i = rows.x + row_of_run(r) / PARTS + v, j = columns.x + held_column(c);
        if (i < rows.y && j < columns.y)
            partials[place_of_partial(p, tiles, layer, i, j)] = sum_in(sums[c][r], v);
    }
#else
    write_tile(cs, p.c, rows, columns, alpha, beta, sums);
#endif
}
