// A work-item has `batch` tiles.

static INLINE void add_entry(global const Value* restrict a, global const Value* restrict xs,
                             Vectors at, uint column, int v, Value* sums) {
    EACH(c, BLOCK_COLUMNS) {
        const Value x = x_in_block(xs, at, column, c, v);
        EACH(r, BLOCK_ROWS) sums[r] += entry_product_of(a[r * BLOCK_COLUMNS + c], x);
    }
}

// Two sets of sums let a long row's additions overlap.
static INLINE void sum_row(global const Value* values, global const ColumnIndex* indices, long begin,
                           long end, uint first_column, global const Value* xs, Vectors at,
                           Value sums[VECTORS][BLOCK_ROWS]) {
    Value more[VECTORS][BLOCK_ROWS];
    EACH(v, VECTORS) EACH(r, BLOCK_ROWS) sums[v][r] = more[v][r] = 0;
    long e = begin;
    for (; AREA == 1 && e + 1 < end; e += 2) {
        EACH(v, VECTORS) {
            add_entry(values + e, xs, at, first_column + indices[e], v, sums[v]);
            add_entry(values + e + 1, xs, at, first_column + indices[e + 1], v, more[v]);
        }
    }
    for (; e < end; ++e)
        EACH(v, VECTORS) add_entry(values + e * AREA, xs, at, first_column + indices[e], v, sums[v]);
    if (AREA == 1) EACH(v, VECTORS) sums[v][0] += more[v][0];
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void tiles(PARAMETERS, long batch) {
    const long last = min(((long)get_group_id(0) + 1) * batch, part.count);
    xs += at.x_first;
    at.x_first = 0;
    for (long index = get_group_id(0) * batch; index < last; ++index) {
        const Tile tile = STORED(Tile, starts)[index];
        const uint first_column = NARROW ? tile.first_column : 0;
        global const Value* values = STORED(Value, values) + (long)tile.first_entry * AREA;
        global const ColumnIndex* indices = STORED(ColumnIndex, indices) + tile.first_entry;
        global const ushort* marks = STORED(ushort, firsts) + (COO ? tile.first_entry : tile.first_row);
        Value sums[VECTORS][BLOCK_ROWS];
        if (tile.rows == 0) {
            sum_row(values, indices, 0, tile.entries, first_column, xs, at, sums);
            EACH(v, VECTORS) EACH(r, BLOCK_ROWS) WRITE_PIECE(tile, r, v, sums[v][r]);
            continue;
        }
        for (long i = 0, begin = 0; COO ? begin < tile.entries : i < tile.rows; ++i) {
            long end = COO ? begin + 1 : marks[i];
            while (COO && end < tile.entries && marks[end] == marks[begin]) ++end;
            sum_row(values, indices, begin, end, first_column, xs, at, sums);
            const long row = ROW_OF(tile.first_row + (COO ? marks[begin] : i));
            EACH(v, VECTORS) EACH(r, BLOCK_ROWS) WRITE_Y(row, r, v, sums[v][r]);
            begin = end;
        }
    }
}
