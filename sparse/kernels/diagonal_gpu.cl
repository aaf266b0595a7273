// DIA and BDIA. A work-item has a row. `starts` lists `count` bands, each an offset and a width;
// without BANDED all widths are 1. A slice of rows has all `width` diagonals, one after another.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void diagonal(PARAMETERS) {
    const uint row = get_global_id(0);
    if (row >= part.rows) return;
    global const Value* values = STORED(Value, values) + row / SLICE * part.width * SLICE + row % SLICE;
    global const int2* next_band = STORED(int2, starts);
    const uint own_column = at.first_row + row, last_column = at.columns - 1;
    int2 band = 0;
    Value sums[VECTORS];
    EACH(v, VECTORS) sums[v] = 0;
    // A batch's loads are in flight together.
    for (int left = part.width; left > 0; left -= BATCH, values += BATCH * SLICE) {
        Value a[BATCH], x[BATCH][VECTORS];
        EACH(d, BATCH) a[d] = d < left ? value_once(values + d * SLICE) : real_value(0);
        EACH(d, BATCH) {
            if (d < left && (!BANDED || band.y == 0)) band = *next_band++;
            // Outside the matrix, on either side, the values are zero.
            const uint column = min(own_column + (uint)band.x, last_column);
            EACH(v, VECTORS) x[d][v] = d < left ? x_at(xs, at, column, v) : real_value(0);
            if (BANDED && d < left) band += (int2)(1, -1);
        }
        EACH(d, BATCH) EACH(v, VECTORS) sums[v] += padded_product_of(a[d], x[d][v]);
    }
    EACH(v, VECTORS) WRITE_Y(row, 0, v, sums[v]);
}
