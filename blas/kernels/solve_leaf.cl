// b = alpha inverse(a) b by substitution, for a triangle of at most LEAF rows. A group takes
// COLUMNS columns of b. Eight work-items share each, and hold every eighth row. In each step they
// all solve the next eight rows, and then take those from their own.

#define STEP 8
#define THREADS (STEP * COLUMNS)
#define HELD (LEAF / STEP)
#define FETCHED (LEAF * STEP / THREADS)

// An upper triangle is a lower one, counted from its end. `sizes` has the rows, the columns, the
// columns of a tile, and whether it is upper.
static INLINE long index_of(long4 sizes, int i) {
    return sizes.w ? sizes.x - 1 - i : i;
}

// Eight columns from the diagonal down. Past its end, the triangle goes on as the identity.
static INLINE void fetch_panel(global const Stored* as, Matrix a, long4 sizes, int first, uint id,
                               Value* fetched) {
    UNROLLED for (int item = 0; item < FETCHED; ++item) {
        const int i = first + (item * THREADS + id) / STEP, j = first + id % STEP;
        fetched[item] = i < sizes.x && j <= i
                            ? matrix_element(as, a, index_of(sizes, i), index_of(sizes, j))
                            : real_value(i == j ? 1 : 0);
    }
}

#if ROWS_FIRST
#define GROUP_SHAPE reqd_work_group_size(STEP, COLUMNS, 1)
#else
#define GROUP_SHAPE reqd_work_group_size(COLUMNS, STEP, 1)
#endif

kernel __attribute__((GROUP_SHAPE)) void solve_leaf(long8 tiles, long4 sizes, Real2 alpha,
                                                    global const Stored* as, Matrix a,
                                                    global Stored* bs, Matrix b) {
    local Value panel[LEAF][STEP] __attribute__((aligned(16)));
    local Value tops[STEP][COLUMNS + 4];
    const int lane = get_local_id(!ROWS_FIRST), column = get_local_id(ROWS_FIRST), n = sizes.x;
    const uint id = get_local_id(0) + get_local_id(1) * get_local_size(0);
    const Range columns = block_of(range_of(tiles.s04, sizes.z, sizes.y), get_group_id(0), COLUMNS);
    const bool has_column = columns.x + column < columns.y;
    bs += b.offset + (columns.x + column) * b.column_step;

    Value held[HELD], fetched[FETCHED];
    fetch_panel(as, a, sizes, 0, id, fetched);
    UNROLLED for (int r = 0; r < HELD; ++r) {
        const int i = r * STEP + lane;
        held[r] = has_column && i < n ? scaled(alpha, value_of(bs[index_of(sizes, i) * b.row_step]))
                                      : real_value(0);
    }
    for (int first = 0; first < n; first += STEP) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED for (int item = 0; item < FETCHED;
                      ++item)((local Value*)panel)[item * THREADS + id] = fetched[item];
        tops[lane][column] = held[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        fetch_panel(as, a, sizes, first + STEP, id, fetched);

        Value solved[STEP], own = 0;
        UNROLLED for (int i = 0; i < STEP; ++i) {
            Value rest = tops[i][column];
            UNROLLED for (int j = 0; j < i; ++j) rest -= times(panel[i][j], solved[j]);
            solved[i] = over(rest, panel[i][i]);
            if (i == lane) own = solved[i];
        }
        if (has_column && first + lane < n)
            bs[index_of(sizes, first + lane) * b.row_step] = stored_of(own);
        UNROLLED for (int r = 1; r < HELD; ++r) {
            if (first + r * STEP >= n) continue;
            Value rest = held[r];
            UNROLLED for (int j = 0; j < STEP; ++j) rest -=
                times(panel[r * STEP + lane][j], solved[j]);
            held[r - 1] = rest;
        }
    }
}
