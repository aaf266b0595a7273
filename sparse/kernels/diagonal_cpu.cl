// As diagonal_gpu.cl. A work-item has BATCH rows, and takes eight at a time.

static INLINE Pack x_from(global const Value* xs, Vectors at, long first, int v) {
    if (UNIT_X && first >= 0 && first + 8 <= at.columns)
        return load_pack(xs + at.x_first + first + v * at.x_vector);
    Value x[8];
    EACH(i, 8) x[i] = x_at(xs, at, max(0L, min(first + i, at.columns - 1)), v);
    return pack_of(x);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void diagonal(PARAMETERS) {
    const long end = min(((long)get_group_id(0) + 1) * BATCH, part.rows);
    for (long row = get_group_id(0) * BATCH; row < end; row += 8) {
        global const Value* values =
            STORED(Value, values) + row / SLICE * part.width * SLICE + row % SLICE;
        Pack sums[VECTORS];
        EACH(v, VECTORS) sums[v] = zero_pack();
        for (int band = 0; band < part.count; ++band) {
            const int2 run = STORED(int2, starts)[band];
            for (int d = 0; d < (BANDED ? run.y : 1); ++d, values += SLICE) {
                EACH(v, VECTORS)
                add_product(sums + v, load_pack(values), x_from(xs, at, at.first_row + row + run.x + d, v));
            }
        }
        EACH(v, VECTORS) {
            Value totals[8];
            store_pack(sums[v], totals);
            EACH(i, 8) if (row + i < end) WRITE_Y(row + i, 0, v, totals[i]);
        }
    }
}
