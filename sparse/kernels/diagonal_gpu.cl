// DIA and BDIA. A work-item has a row. `starts` lists `count` bands, each an offset and a width;
// without BANDED all widths are 1. A slice of rows has all `width` diagonals, one after another.

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void diagonal(PARAMETERS) {
    const uint row = get_global_id(0);
    if (row >= part.rows) return;
    global const Value* values = STORED(Value, values) + row / SLICE * part.width * SLICE + row % SLICE;
    Value sums[VECTORS];
    EACH(v, VECTORS) sums[v] = 0;
#define ADD_DIAGONAL(column)                                                        \
    EACH(v, VECTORS)                                                                \
    sums[v] += padded_product_of(*values, x_at(xs, at, max(0L, min(column, at.columns - 1)), v)); \
    values += SLICE

#if BANDED
    for (int band = 0; band < part.count; ++band) {
        const int2 run = STORED(int2, starts)[band];
        const long first = at.first_row + row + run.x;
        _Pragma("unroll 4") for (int d = 0; d < run.y; ++d) { ADD_DIAGONAL(first + d); }
    }
#else
    _Pragma("unroll 4") for (int d = 0; d < part.count; ++d) {
        ADD_DIAGONAL(at.first_row + row + STORED(int2, starts)[d].x);
    }
#endif
    EACH(v, VECTORS) WRITE_Y(row, 0, v, sums[v]);
}
