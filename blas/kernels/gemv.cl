// A product whose `b` is one vector. A group takes ROWS rows, and WALKERS work-items share each.
// Neighbouring work-items read neighbouring elements: along a row if ALONG_DEPTH, else down a
// column.

#if ALONG_DEPTH
#define GROUP_SHAPE reqd_work_group_size(WALKERS, ROWS, 1)
#else
#define GROUP_SHAPE reqd_work_group_size(ROWS, WALKERS, 1)
#endif

static INLINE Value term(global const Stored* as, global const Stored* bs, Product p, long i,
                         long k) {
    const Vector x = {p.b.offset, p.b.column_step, p.b.flags & CONJUGATED};
    if (!STRUCTURED && ALONG_DEPTH) p.a.column_step = 1;
    if (!STRUCTURED && !ALONG_DEPTH) p.a.row_step = 1;
    // What lies outside the band must not meet an infinity of x.
    const Range band = reach(p.a, (Range)(i, i + 1));
    if (STRUCTURED && (k < band.x || k >= band.y)) return 0;
    return times(matrix_element(as, p.a, i, k), vector_element(bs, x, k));
}

kernel __attribute__((GROUP_SHAPE)) void gemv(PRODUCT_PARAMETERS, global Value* partials) {
    local Value sums[ROWS * WALKERS];
    const uint walker = get_local_id(!ALONG_DEPTH);
    const Range rows = block_of(rows_of(p, tiles), get_group_id(0), ROWS);
    const long i = rows.x + get_local_id(ALONG_DEPTH);
    // In a NARROW band, the group's rows have few columns in common.
    Range depth = reach(p.a, NARROW ? (Range)(i, i + 1) : rows);
    depth = overlap(depth, (Range)(p.depth_begin, p.depth_end));
    if (SLICED) depth = slice_of(depth, get_group_id(2), p.slices, WALKERS * ITEMS);

    Value sum = 0;
    if (i < rows.y) {
        long k = depth.x;
        for (; k + WALKERS * ITEMS <= depth.y; k += WALKERS * ITEMS) {
            UNROLLED for (int item = 0; item < ITEMS; ++item) sum +=
                term(as, bs, p, i, k + item * WALKERS + walker);
        }
        for (; k < depth.y; k += WALKERS) {
            if (k + walker < depth.y) sum += term(as, bs, p, i, k + walker);
        }
    }

    local Value* own = sums + get_local_id(0) + get_local_id(1) * get_local_size(0);
    if (WALKERS > 1) *own = sum;
    UNROLLED for (uint stride = WALKERS / 2; stride > 0; stride /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (walker < stride) *own = sum += own[ALONG_DEPTH ? stride : stride * ROWS];
    }
    if (walker != 0 || i >= rows.y) return;
    if (SLICED)
        partials[place_of_partial(p, tiles, get_group_id(2), i, 0)] = sum;
    else
        write_element(cs, p.c, i, 0, alpha, beta, sum);
}
